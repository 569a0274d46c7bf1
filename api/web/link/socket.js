/** @import {Method, Params, Replies, Rows} from "./api.js" */

export const NOT_AUTHENTICATED = -32010;

export class ApiError extends Error {
  /** @param {{code: number, message: string}} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export class LinkError extends Error {}

const WATCH_PERIOD_MS = 500;

// One JSON-RPC connection. Nothing is queued: a call is sent at once, or fails.
export class Socket {
  /** @type {(rows: Rows) => void} */
  onTelemetry = () => {};
  onClose = () => {};
  #socket = new WebSocket(`${location.origin.replace("http", "ws")}/rpc`);
  /** @type {Map<number, {resolve: (result: never) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  #lastId = 0;
  #silentPeriods = 0;
  #closed = false;
  #watchdog;
  #failOpening = () => {};

  /** @param {number} patienceS Longer silence than this counts as a lost link. */
  constructor(patienceS) {
    this.opened = new Promise((resolve, reject) => {
      this.#socket.onopen = resolve;
      this.#failOpening = () => reject(new LinkError("motord cannot be reached"));
    });
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = () => this.close();
    // Periods are counted, so that a page that was itself held up does not blame the link.
    this.#watchdog = setInterval(() => {
      if (++this.#silentPeriods * WATCH_PERIOD_MS > patienceS * 1000) this.close();
    }, WATCH_PERIOD_MS);
  }

  /**
   * @template {Method} M
   * @param {M} method
   * @param {Params} params
   * @returns {Promise<Replies[M]>}
   */
  call(method, params = {}) {
    if (this.#socket.readyState !== WebSocket.OPEN) return Socket.refuse();
    if (this.#waiting.size === 0) this.#silentPeriods = 0;
    const id = ++this.#lastId;
    this.#socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  /** @returns {Promise<never>} */
  static refuse() {
    return Promise.reject(new LinkError("Not sent: there is no connection to motord."));
  }

  close() {
    if (this.#closed) return;
    this.#closed = true;
    clearInterval(this.#watchdog);
    this.#socket.onmessage = null;
    this.#socket.close();
    this.#failOpening();
    for (const { reject } of this.#waiting.values())
      reject(new LinkError("The connection was lost before motord answered."));
    this.onClose();
  }

  /**
   * @param {{id?: number, result: never, error?: ApiError, params?: {rows: Rows}}} message
   */
  #receive({ id, result, error, params }) {
    this.#silentPeriods = 0;
    if (params) return this.onTelemetry(params.rows);
    // Calls are answered in order, so a refusal without an id is for the oldest.
    const [oldest] = this.#waiting.keys();
    const caller = this.#waiting.get(id ?? oldest);
    this.#waiting.delete(id ?? oldest);
    if (error) caller?.reject(new ApiError(error));
    else caller?.resolve(result);
  }
}
