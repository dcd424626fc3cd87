// Keeping in touch: hearing of others' answers, sending those that wait, and saying when we cannot.

import { isSaving } from "./answers.js";
import { byId, fill } from "./dom.js";
import { count } from "./format.js";
import { deliver, unsent } from "./outbox.js";
import { refreshStatus, signal, store } from "./store.js";
import { briefToast, showError } from "./toast.js";

const PAUSE = 2500;

export async function stayInTouch() {
  const { id } = store.status;
  try {
    const waiting = isSaving() ? [] : unsent(id);
    for (const answer of waiting) await deliver(id, answer);
    await refreshStatus();
    if (waiting.length) {
      briefToast(`Saved ${count(waiting.length, "answer")} from earlier.`);
      signal("restart");
    }
    fill(byId("connection"));
  } catch (refusal) {
    const n = unsent(id).length;
    const kept =
      n > 0 &&
      ` This browser keeps ${count(n, "unsaved answer")}, to be sent when it is back in touch.`;
    if (refusal.isFinal) showError(refusal);
    else fill(byId("connection"), refusal.message, kept);
  }
  setTimeout(stayInTouch, PAUSE);
}
