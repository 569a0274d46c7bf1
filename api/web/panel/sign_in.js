import { keepToken } from "../link/token.js";
import { element, setText } from "../plot/dom.js";
import { card, field, form, help } from "./widgets.js";

/** @import {Bench} from "../link/bench.js" */

/** @param {Bench} bench */
export function signIn(bench) {
  const token = element("input", { type: "password", required: true, maxlength: 512 });
  const refusal = element("p", { class: "bad", role: "alert" });
  const submit = () => {
    keepToken(token.value);
    token.value = "";
    setText(refusal, "");
    return bench.reconnect();
  };
  const made = card(
    "Sign in",
    help(
      "On the bench, run “motorctl pair”, or “motorctl pair --watch” to watch only. Open the link that it prints, or paste it here.",
    ),
    form(submit, field("Link or token", token), element("button", { class: "primary" }, "Sign in")),
    refusal,
  );
  made.id = "sign-in";
  made.hidden = true;
  bench.on("link", () => {
    made.hidden = bench.link !== "signed-out";
    setText(refusal, bench.refusal);
  });
  return made;
}
