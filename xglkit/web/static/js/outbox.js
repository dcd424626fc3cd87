// Answers stay in the browser's storage until the server has saved them. Each has a key, so
// sending one twice is harmless, and any tab on the same session may send it.

import { post } from "./api.js";
import { storage } from "./storage.js";

const prefix = (session) => `unsent ${session} `;

export function unsent(session) {
  const names = Object.keys(storage).filter((name) => name.startsWith(prefix(session)));
  return names.sort().map((name) => JSON.parse(storage[name]));
}

/** Keep an answer, and send it after those that are waiting. */
export async function send(session, answer) {
  const earlier = unsent(session);
  const key = `${Date.now()}-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
  storage[prefix(session) + key] = JSON.stringify({ ...answer, key });
  for (const each of earlier) await deliver(session, each);
  return deliver(session, { ...answer, key });
}

export async function deliver(session, answer) {
  const forget = () => delete storage[prefix(session) + answer.key];
  try {
    const change = await post("tell", answer);
    forget();
    return change;
  } catch (refusal) {
    if (refusal.isFinal) forget();
    throw refusal;
  }
}
