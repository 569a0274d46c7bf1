/**
 * @import {Params} from "./api.js"
 * @import {Bench} from "./bench.js"
 * @typedef {"speed.set" | "position.set" | "duty.set" | "profile.run" | "autotune.run"} Move
 */

export const TIMEOUT_S = 2;
const SHORTEST_TIMEOUT_S = 0.01;

// Ties a motor that this page started to the page: the daemon stops it unless the page keeps asking.
export class Tether {
  /** @type {Move | null} This page's command, while the motor follows it. */
  #move = null;
  #leaveRunning = false;
  /** Whether the motor would stop, or has, on losing this page. */
  holds = false;
  #bench;

  /** @param {Bench} bench */
  constructor(bench) {
    this.#bench = bench;
    bench.on("pulse", () => this.#move && this.#send("timeout.renew"));
    bench.on("link", () => {
      this.#move = null;
      if (bench.link === "online") this.holds = false;
    });
    // Unlike a stop, this cannot hit a command that someone else has given since.
    addEventListener("pagehide", () => {
      if (this.holds) this.#send("timeout.set", { timeout_s: SHORTEST_TIMEOUT_S });
    });
  }

  /**
   * A command that a stalled link delivers late is refused, before the page calls the link lost.
   * @template {Move} M
   * @param {M} method
   * @param {Params} params
   */
  async move(method, params) {
    const expires_uptime_s = (this.#bench.status?.uptime_s ?? 0) + TIMEOUT_S;
    const reply = await this.#bench.call(method, {
      ...params,
      timeout_s: TIMEOUT_S,
      expires_uptime_s,
    });
    this.#move = method;
    this.holds = true;
    if (this.#leaveRunning) this.leaveRunning(true);
    return reply;
  }

  /** @param {boolean} leave Open loop is never left running. */
  leaveRunning(leave) {
    this.#leaveRunning = leave;
    if (!this.#move || this.#move === "duty.set") return;
    this.holds = !leave;
    this.#send("timeout.set", leave ? {} : { timeout_s: TIMEOUT_S });
  }

  /**
   * @param {"timeout.renew" | "timeout.set"} method
   * @param {Params} [params]
   */
  #send(method, params) {
    this.#bench.call(method, params).then(
      ({ renewed }) => {
        if (renewed) return;
        this.#move = null;
        this.holds = false;
      },
      () => {}, // Without a link the timeout lapses, as it should.
    );
  }
}
