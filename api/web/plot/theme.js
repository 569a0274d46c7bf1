const prefersDark = matchMedia("(prefers-color-scheme: dark)");
/** @type {string | null} */
let chosen = null;

function applyTheme() {
  document.documentElement.dataset.theme = chosen ?? (prefersDark.matches ? "dark" : "light");
  dispatchEvent(new Event("themechange"));
}
prefersDark.addEventListener("change", applyTheme);

/** @param {string | null} theme "light", "dark", or null to follow the system. */
export function setTheme(theme) {
  chosen = theme;
  applyTheme();
}
