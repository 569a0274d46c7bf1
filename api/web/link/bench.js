import { closeArchive } from "./archive.js";
import { History } from "./history.js";
import { ApiError, NOT_AUTHENTICATED, Socket } from "./socket.js";
import { connect, forgetToken, hasToken } from "./token.js";

/**
 * @import {Column, Declaration, Method, Params, Status, Value} from "./api.js"
 * @typedef {"link" | "status" | "settings" | "ticks" | "pulse"} Topic
 */

const PATIENCE_S = 3;
const RETRY_MS = 1000;
const PULSE_MS = 200;
const PULSES_TO_CALL_SLOW = 10;
const SLOWEST_ROWS_HZ = 10;
const PULSES_BETWEEN_SETTINGS = 10;

// What the page knows of the daemon, kept fresh over a link that mends itself.
export class Bench {
  /** @type {"connecting" | "online" | "offline" | "signed-out"} */
  link = "connecting";
  /** Why the daemon last turned the page away. */
  refusal = "";
  mayControl = false;
  /** @type {Status | null} The latest, which is stale unless the link is online. */
  status = null;
  /** @type {Record<string, Value>} */
  settings = {};
  /** @type {Record<string, Declaration>} */
  declarations = {};
  /** @type {Column[]} */
  columns = [];
  history = new History();
  /** @type {number | undefined} Set once the link has proved too slow for every tick. */
  thinnedHz;
  /** @type {Socket | null} */
  #socket = null;
  #topics = new EventTarget();
  #attempt = 0;
  #pulses = 0;
  #nextPulseMs = 0;
  #polling = false;
  #pulsesBehind = 0;

  constructor() {
    setInterval(() => this.#pulse(), PULSE_MS);
  }

  /**
   * @param {Topic} topic
   * @param {() => void} listener
   */
  on(topic, listener) {
    this.#topics.addEventListener(topic, listener);
  }

  /** @param {(status: Status) => void} listener */
  onStatus(listener) {
    this.on("status", () => this.status && listener(this.status));
  }

  /**
   * @template {Method} M
   * @param {M} method
   * @param {Params} [params]
   */
  call(method, params) {
    return this.#socket?.call(method, params) ?? Socket.refuse();
  }

  /** @param {Record<string, Value>} values */
  async configure(values) {
    const changed = await this.call("config.set", { values });
    Object.assign(this.settings, changed.values);
    this.#tell("settings");
  }

  /** Starts afresh, as after a change of token. */
  async reconnect() {
    const attempt = ++this.#attempt;
    const current = () => attempt === this.#attempt;
    this.#socket?.close();
    this.#socket = null;
    closeArchive();
    try {
      const { socket, access } = await connect(PATIENCE_S);
      if (!current()) return socket.close();
      this.#socket = socket;
      this.mayControl = access === "control";
      await this.#introduce(socket);
      socket.onClose = () => current() && this.#retry(attempt);
      this.refusal = "";
      this.#setLink("online");
      this.#tell("settings");
      this.#tell("status");
    } catch (error) {
      if (current()) this.#giveUpOrRetry(attempt, error);
    }
  }

  /**
   * @param {number} attempt
   * @param {unknown} error
   */
  #giveUpOrRetry(attempt, error) {
    this.refusal = error instanceof ApiError ? error.message : "";
    if (!(error instanceof ApiError) || error.code !== NOT_AUTHENTICATED)
      return this.#retry(attempt);
    if (!hasToken()) this.refusal = "";
    forgetToken();
    this.#setLink("signed-out");
  }

  /** @param {number} attempt */
  #retry(attempt) {
    this.#setLink("offline");
    setTimeout(() => attempt === this.#attempt && this.reconnect(), RETRY_MS);
  }

  /** @param {Socket} socket */
  async #introduce(socket) {
    const [config, document, status] = await Promise.all([
      socket.call("config.get", { describe: true }),
      socket.call("rpc.discover"),
      socket.call("status"),
    ]);
    this.settings = config.values;
    this.declarations = config.declarations ?? {};
    this.columns = document["x-columns"];
    this.status = status;
    const { columns, rate_hz } = await socket.call("telemetry.subscribe", {
      rate_hz: this.thinnedHz,
    });
    if (rate_hz !== this.history.rateHz || columns.join() !== this.history.names.join())
      this.history = new History(columns, rate_hz);
    socket.onTelemetry = (rows) => {
      this.history.append(rows);
      this.#tell("ticks");
      // A hidden tab's timers are slowed to one a minute, but its messages still arrive.
      this.#pulse(true);
    };
  }

  // Ticks arrive but the status is stuck behind them, so all that the page shows is old.
  #thinTelemetry() {
    this.thinnedHz = Math.max(this.history.rateHz / 5, SLOWEST_ROWS_HZ);
    this.#socket?.close();
  }

  async #pulse(byTelemetry = false) {
    if (this.link !== "online" || performance.now() < this.#nextPulseMs) return;
    this.#nextPulseMs = performance.now() + PULSE_MS;
    this.#tell("pulse");
    if (this.#polling) {
      if (byTelemetry && ++this.#pulsesBehind === PULSES_TO_CALL_SLOW) this.#thinTelemetry();
      return;
    }
    this.#polling = true;
    this.#pulsesBehind = 0;
    try {
      this.status = await this.call("status");
      this.#tell("status");
      if (++this.#pulses % PULSES_BETWEEN_SETTINGS === 0) {
        this.settings = (await this.call("config.get")).values;
        this.#tell("settings");
      }
    } catch {
      // The link is lost, and says so itself.
    }
    this.#polling = false;
  }

  /** @param {Bench["link"]} link */
  #setLink(link) {
    this.link = link;
    this.#tell("link");
  }

  /** @param {Topic} topic */
  #tell(topic) {
    this.#topics.dispatchEvent(new Event(topic));
  }
}
