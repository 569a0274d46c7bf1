import { forgetToken, hasToken } from "../link/token.js";
import { button, element, setText } from "../plot/dom.js";
import { setTheme } from "../plot/theme.js";

/**
 * @import {Bench} from "../link/bench.js"
 * @typedef {object} View
 * @property {string} title
 * @property {HTMLElement} element
 * @property {() => unknown} [poll] Called when the view opens, and each second while it shows.
 */

const THEME_KEY = "motord.theme";
const POLL_MS = 1000;

function themeButton() {
  setTheme(localStorage.getItem(THEME_KEY));
  return button(
    "◐",
    () => {
      const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
      localStorage.setItem(THEME_KEY, theme);
      setTheme(theme);
    },
    { "aria-label": "Switch between light and dark", title: "Light or dark" },
  );
}

/** @param {Bench} bench */
function identity(bench) {
  const simulated = element("span", { class: "badge simulated", hidden: true }, "Simulated motor");
  const watching = element("span", { class: "badge", hidden: true }, "Watch only");
  const name = element("span", { class: "product" }, "motord");
  const signOut = button(
    "Sign out",
    () => {
      forgetToken();
      location.reload();
    },
    { hidden: true },
  );
  bench.on("link", () => {
    simulated.hidden = !bench.status?.simulated;
    watching.hidden = bench.link !== "online" || bench.mayControl;
    signOut.hidden = !hasToken();
    setText(name, `motord ${bench.status?.version ?? ""}`);
  });
  return element("div", { class: "identity" }, watching, simulated, name, signOut, themeButton());
}

/**
 * Shows the view that the address names.
 * @param {Bench} bench
 * @param {View[]} views
 */
export function navigation(bench, views) {
  const addressOf = (/** @type {View} */ view) => `#${view.title.toLowerCase()}`;
  const links = views.map((view) => element("a", { href: addressOf(view) }, view.title));
  const chosen = () =>
    views.find((view) => addressOf(view) === location.hash) ??
    views.find((view) => view.title === (bench.mayControl ? "Drive" : "Live"));
  /** @type {Set<View>} */
  const polling = new Set();
  const poll = async () => {
    const view = chosen();
    if (!view || polling.has(view) || bench.link !== "online" || document.hidden) return;
    polling.add(view);
    // The banner tells of a lost link, and the next poll tries again.
    await Promise.allSettled([view.poll?.()]);
    polling.delete(view);
  };
  const show = () => {
    const known = bench.status !== null && bench.link !== "signed-out";
    views.forEach((view, i) => {
      view.element.hidden = !known || view !== chosen();
      links[i].setAttribute("aria-current", view.element.hidden ? "false" : "page");
    });
    poll();
  };
  addEventListener("hashchange", show);
  bench.on("link", show);
  setInterval(poll, POLL_MS);
  show();
  return element("div", { class: "tabs" }, element("nav", {}, ...links), identity(bench));
}
