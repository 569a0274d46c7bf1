import { button, element } from "../plot/dom.js";

const MOST_SHOWN = 3;
export const messages = element("div", { class: "messages", role: "alert" });

/**
 * @param {string} text
 * @param {"note" | "error"} kind
 */
export function tell(text, kind = "note") {
  const sentence = element("p", {}, text);
  const dismiss = button("×", () => message.remove(), { "aria-label": "Dismiss" });
  const message = element("div", { class: `message ${kind}` }, sentence, dismiss);
  const others = [...messages.children].filter((other) => other.firstChild?.textContent !== text);
  messages.replaceChildren(...others.slice(1 - MOST_SHOWN), message);
  setTimeout(() => message.remove(), kind === "error" ? 12_000 : 4000);
}

/** @param {unknown} error */
export function reasonOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Does what the user asked for, and says why if it fails.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    tell(reasonOf(error), "error");
  }
}
