import { element } from "./dom.js";

/**
 * Places are shares of the view: 0 is its left edge and 1 its right.
 * @typedef {object} Navigator
 * @property {(from: number, to: number) => void} reframe
 * @property {() => void} fit
 * @property {() => void} hold Keeps a moving view still.
 * @property {(share: number | null) => void} hover
 */

const LEAST_DRAG_PX = 6;

/**
 * @param {Navigator} navigator
 * @param {number} factor Below 1 zooms in.
 * @param {number} about
 */
export function zoom(navigator, factor, about = 0.5) {
  navigator.reframe(about * (1 - factor), about + (1 - about) * factor);
}

/**
 * @param {HTMLElement} surface
 * @param {Navigator} navigator
 */
function listenToKeys(surface, navigator) {
  /** @type {Record<string, () => void>} */
  const actions = {
    "+": () => zoom(navigator, 0.5),
    "=": () => zoom(navigator, 0.5),
    "-": () => zoom(navigator, 2),
    0: () => navigator.fit(),
    ArrowLeft: () => navigator.reframe(-0.1, 0.9),
    ArrowRight: () => navigator.reframe(0.1, 1.1),
  };
  surface.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  });
}

/**
 * A mouse drags out a range, or with Shift pans. One finger pans and two pinch.
 * @param {HTMLElement} surface
 * @param {HTMLElement} overlay Covers the traces exactly.
 * @param {Navigator} navigator
 */
export function listenToGestures(surface, overlay, navigator) {
  const selection = element("div", { class: "selection", hidden: true });
  overlay.append(selection);
  /** @type {Map<number, number>} Where each pointer that is down was last acted on. */
  const pressed = new Map();
  const shareOf = (/** @type {MouseEvent} */ event) => {
    const { left, width } = overlay.getBoundingClientRect();
    return Math.min(1, Math.max(0, (event.clientX - left) / width));
  };
  const onPlot = (/** @type {Event} */ { target }) =>
    target instanceof Element && target.closest(".plot") !== null;

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !onPlot(event)) return;
    pressed.set(event.pointerId, shareOf(event));
    surface.setPointerCapture(event.pointerId);
  });
  surface.addEventListener("pointermove", (event) => {
    const now = shareOf(event);
    const before = pressed.get(event.pointerId);
    navigator.hover(event.pointerType === "mouse" ? now : null);
    if (before === undefined) return;
    if (Math.abs(now - before) * overlay.clientWidth < LEAST_DRAG_PX) return;
    if (event.pointerType === "mouse" && !event.shiftKey) {
      navigator.hold();
      selection.hidden = false;
      selection.style.left = `${100 * Math.min(before, now)}%`;
      selection.style.width = `${100 * Math.abs(now - before)}%`;
      return;
    }
    pressed.set(event.pointerId, now);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    if (other === undefined) navigator.reframe(before - now, 1 + before - now);
    else if ((before - other) * (now - other) > 0)
      zoom(navigator, (before - other) / (now - other), other);
  });
  const release = (/** @type {PointerEvent} */ event) => {
    const ends = [pressed.get(event.pointerId) ?? 0, shareOf(event)];
    if (!selection.hidden && event.type === "pointerup" && ends[0] !== ends[1])
      navigator.reframe(Math.min(...ends), Math.max(...ends));
    selection.hidden = true;
    pressed.delete(event.pointerId);
  };
  surface.addEventListener("pointerup", release);
  surface.addEventListener("pointercancel", release);
  surface.addEventListener("pointerleave", () => navigator.hover(null));
  surface.addEventListener("dblclick", (event) => {
    if (event.target === surface || onPlot(event)) navigator.fit();
  });
  // A plain wheel still scrolls the page. A pinch on a touchpad arrives as a wheel with Ctrl.
  surface.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(navigator, 1.01 ** Math.max(-30, Math.min(30, event.deltaY)), shareOf(event));
    },
    { passive: false },
  );
  listenToKeys(surface, navigator);
}
