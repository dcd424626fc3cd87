// The session's status as last heard, and the signals that the parts of the workbench share.

import { get } from "./api.js";

export const store = { status: null };
const signals = new EventTarget();

export const on = (name, listener) => signals.addEventListener(name, listener);

/**
 * Announce that the "status" or the "place" has changed, or that the view should "reload"
 * what it shows, or "restart" with whatever comes next.
 */
export const signal = (name) => signals.dispatchEvent(new Event(name));

export async function refreshStatus() {
  const status = await get("status");
  const isNew = status.revision !== store.status?.revision;
  if (status.revision < store.status?.revision) return; // overtaken by a later reply
  store.status = status;
  if (isNew && status.started) signal("status");
}
