import { Socket } from "./socket.js";

// The token lasts as long as the tab, so the next user of a shared computer does not inherit it.
const KEY = "motord.token";

export function hasToken() {
  return sessionStorage.getItem(KEY) !== null;
}

/** @param {string} text A token, a sign-in link or a pairing string. */
export function keepToken(text) {
  const token = /(?:#token=|motord:\/\/)([\w-]+)/.exec(text)?.[1] ?? text.trim();
  sessionStorage.setItem(KEY, token);
}

export function forgetToken() {
  sessionStorage.removeItem(KEY);
}

/** Takes the token of a sign-in link out of the address bar. */
export function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return false;
  keepToken(location.hash);
  history.replaceState(null, "", location.pathname);
  return true;
}

/**
 * Opens a connection and authenticates it. A daemon that asks for no token takes an empty one.
 * @param {number} patienceS
 */
export async function connect(patienceS) {
  const socket = new Socket(patienceS);
  try {
    await socket.opened;
    // A guess would be logged as a wrong token, where this is only refused.
    if (!hasToken()) await socket.call("status");
    const token = sessionStorage.getItem(KEY) ?? "";
    const { access } = await socket.call("auth", { token, name: "dashboard" });
    return { socket, access };
  } catch (error) {
    socket.close();
    throw error;
  }
}
