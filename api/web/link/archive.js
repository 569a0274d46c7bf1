import { connect } from "./token.js";

/** @import {Method, Params} from "./api.js" */

// The log is read over a second connection, so that STOP never waits behind the disk. It closes
// when it has been idle for this long, which frees a place for another client.
const PATIENCE_S = 12;

/** @type {ReturnType<typeof connect> | null} */
let connection = null;

/**
 * @template {Method} M
 * @param {M} method
 * @param {Params} [params]
 */
export async function askArchive(method, params) {
  const forget = () => (connection = null);
  if (!connection) {
    connection = connect(PATIENCE_S);
    connection.then(({ socket }) => (socket.onClose = forget), forget);
  }
  return (await connection).socket.call(method, params);
}

export function closeArchive() {
  connection?.then(({ socket }) => socket.close()).catch(() => {});
}
