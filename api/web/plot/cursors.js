import { element } from "./dom.js";

/** @import {Range} from "./series.js" */

// Two vertical lines that are dragged, or moved with the arrow keys, to measure between them.
export class Cursors {
  /** @type {number[]} Where A and B stand; empty while they are put away. */
  xs = [];
  /** @type {Range} */
  #view = { from: 0, to: 1 };

  /**
   * @param {HTMLElement} overlay Covers the traces exactly.
   * @param {() => void} onMove
   */
  constructor(overlay, onMove) {
    this.lines = ["A", "B"].map((name, i) => {
      const line = element(
        "div",
        { class: "cursor", role: "slider", tabindex: 0, "aria-label": `Cursor ${name}` },
        element("span", {}, name),
      );
      const moveTo = (/** @type {number} */ share) => {
        this.xs[i] = this.#xAt(Math.min(1, Math.max(0, share)));
        onMove();
      };
      line.addEventListener("pointerdown", (event) => {
        event.stopPropagation();
        line.setPointerCapture(event.pointerId);
      });
      line.addEventListener("pointermove", (event) => {
        const { left, width } = overlay.getBoundingClientRect();
        if (line.hasPointerCapture(event.pointerId)) moveTo((event.clientX - left) / width);
      });
      line.addEventListener("keydown", (event) => {
        const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (!way) return;
        event.preventDefault();
        event.stopPropagation();
        moveTo(this.#shareOf(this.xs[i]) + way * (event.shiftKey ? 0.02 : 0.001));
      });
      return line;
    });
    overlay.append(...this.lines);
  }

  /** @param {boolean} shown */
  show(shown) {
    this.xs = shown ? [this.#xAt(1 / 3), this.#xAt(2 / 3)] : [];
  }

  /**
   * @param {Range} view
   * @param {(x: number) => string} describe
   */
  draw(view, describe) {
    this.#view = view;
    this.lines.forEach((line, i) => {
      line.hidden = i >= this.xs.length;
      if (line.hidden) return;
      // One that is out of view waits at the edge, where it can be fetched.
      const share = this.#shareOf(this.xs[i]);
      const percent = 100 * Math.min(1, Math.max(0, share));
      line.classList.toggle("outside", share < -1e-6 || share > 1 + 1e-6);
      line.style.left = `${percent}%`;
      line.setAttribute("aria-valuenow", percent.toFixed(1));
      line.setAttribute("aria-valuetext", describe(this.xs[i]));
    });
  }

  /** @param {number} share */
  #xAt(share) {
    return this.#view.from + share * (this.#view.to - this.#view.from);
  }

  /** @param {number} x */
  #shareOf(x) {
    return (x - this.#view.from) / (this.#view.to - this.#view.from);
  }
}
