// Giving, previewing and undoing answers, and reporting what each changed.

import { get, post } from "./api.js";
import { changeDetails, changeSummary, clashes } from "./change.js";
import { dialog, footer } from "./dialog.js";
import { byId, h } from "./dom.js";
import { count } from "./format.js";
import { send } from "./outbox.js";
import { withProgress } from "./progress.js";
import { storage } from "./storage.js";
import { refreshStatus, signal, store } from "./store.js";
import { briefToast, closeToast, showError, toast } from "./toast.js";

let saving = false;
export const isSaving = () => saving;

export const author = () => storage.author || null;

// An answer is {title, feedback, status}: what it says in words, its items, and the status that was
// on screen with it, by whose revision the server knows which classes it means.
const body = ({ feedback, status }) => ({ feedback, revision: status.revision, author: author() });

/** Save an answer. Resolves to whether it was saved. */
export async function tell(answer) {
  const change = await oneAtATime("Saving and refitting…", () =>
    send(store.status.id, body(answer)),
  );
  if (!change) return false;
  const takeBack =
    change.turn !== null && h("button", { onclick: () => undo(change.turn) }, "Undo");
  report(`Saved: ${answer.title}.`, change, takeBack);
  return true;
}

/** Show what a broad answer would change, and save it if the person agrees. */
export async function previewAndTell(answer) {
  const change = await oneAtATime("Working out the effect…", () => post("preview", body(answer)));
  if (!change) return false;
  closeToast();
  const agreed = await dialog("Preview", (close) => [
    h("p", h("b", `${answer.title}.`)),
    change.rule_sizes.map((n) =>
      h("p", `The rule covers ${count(n, "row")}. Any with a label of their own keep it.`),
    ),
    h("p", changeSummary(change, "would change"), clashes(change)),
    changeDetails(change, answer.status),
    footer(close, h("button.primary", { autofocus: true, onclick: () => close(true) }, "Apply")),
  ]);
  return Boolean(agreed) && tell(answer);
}

export async function undo(turn) {
  const change = await oneAtATime("Undoing…", () => post("undo", { turn }));
  if (!change) return;
  report("Undone.", change);
  signal("restart");
}

/** Undo this person's latest answer, never a colleague's. */
export async function undoLast() {
  const { turns } = await get("turns", { limit: 200 });
  const mine = turns.find((turn) => turn.author === author());
  if (mine) await undo(mine.id);
  else briefToast("You have no recent answer to undo.");
}

/** Run a request unless one is under way, so that a key pressed twice answers once. */
async function oneAtATime(message, request) {
  if (saving) return null;
  saving = true;
  byId("view").ariaBusy = "true";
  try {
    const change = await withProgress(message, request);
    await refreshStatus().catch(showError);
    return change;
  } catch (refusal) {
    showError(refusal);
    return null;
  } finally {
    saving = false;
    byId("view").ariaBusy = "false";
  }
}

function report(title, change, ...buttons) {
  const details = () =>
    dialog(changeSummary(change), (close) => [
      changeDetails(change, store.status),
      footer(close, null, "Close"),
    ]);
  const show = change.n_changed > 0 && h("button", { onclick: details }, "Show");
  const message = [h("b", title), " ", changeSummary(change), clashes(change)];
  (change.contradictions.length ? toast : briefToast)(message, show, buttons);
}
