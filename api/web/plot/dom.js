/** @typedef {Node | string} Child */

/**
 * Makes an element. Strings become text nodes, so users' text is never read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined>} [attributes] False leaves one out.
 * @param {...Child} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    made.setAttribute(name, value === true ? "" : String(value));
  }
  made.append(...children);
  return made;
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {Record<string, string | boolean>} [attributes]
 */
export function button(label, action, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", () => action());
  return made;
}

/**
 * Leaves unchanged text alone, which keeps a selection and spares screen readers.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * A table that scrolls sideways on a narrow screen.
 * @param {Child[] | null} headings
 * @param {Child[][]} rows The first cell of each names it.
 */
export function table(headings, rows) {
  const head = headings?.map((cell) => element("th", { scope: "col" }, cell));
  const body = rows.map(([name, ...cells]) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      ...cells.map((cell) => element("td", {}, cell)),
    ),
  );
  const made = element("table", {}, element("tbody", {}, ...body));
  if (head) made.prepend(element("thead", {}, element("tr", {}, ...head)));
  return element("div", { class: "table" }, made);
}
