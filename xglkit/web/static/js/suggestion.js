// The view that the strategy suggests, and why.

import { get } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { kbd } from "./parts.js";
import { PLACES, place } from "./router.js";
import { on } from "./store.js";

let query = null;

export const suggested = () => query?.view ?? "overview";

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
  const words = h("p", h("b", `Suggested: ${title}.`), " ", query.reason);
  fill(byId("suggestion"), words, place() !== suggested() && link);
}
