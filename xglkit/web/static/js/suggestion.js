// The view that the strategy suggests, and why.

import { get } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { kbd } from "./parts.js";
import { PLACES, place } from "./places.js";
import { on } from "./store.js";

let query = null;

// A pool without unlabelled rows is most often a trained model's, brought to be debugged.
export const suggested = () => query?.view ?? "debug";

/** Whether the strategy has findings of its own to show. */
export const isReviewing = () => query?.view === "debug";

export async function followSuggestions() {
  on("status", ask);
  on("place", draw);
  await ask();
}

async function ask() {
  query = await get("ask");
  draw();
}

function draw() {
  if (!query) return;
  const { title } = PLACES[suggested()];
  const link = h("a.button", { href: `#${suggested()}` }, "Go there", kbd("g"));
  const more = !query.view && " You can still check what the model has learnt.";
  const words = h("p", h("b", `Suggested: ${title}.`), " ", query.reason, more);
  fill(byId("suggestion"), words, place() !== suggested() && link);
}
