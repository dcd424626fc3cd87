// The model overview: what the model does across the pool, region by region.

import { get } from "../api.js";
import { h } from "../dom.js";
import { empty, heading, select } from "../parts.js";
import { storage } from "../storage.js";
import { signal, store } from "../store.js";
import { cards } from "./cards.js";
import { ASKED, explainerOptions } from "./explainers.js";
import { marker } from "./marks.js";

export async function overviewView() {
  const options = [ASKED, ...(await explainerOptions("regions"))];
  const explainer = options.some(([name]) => name === storage.explainer) ? storage.explainer : "";
  const { regions, status } = await get("regions", { explainer });
  if (!status.has_model) return { element: noModel() };

  const markOf = marker(`overview ${store.status.id} ${explainer}`, status.revision, regions);
  const { element, keys } = cards(regions, status, { markOf });
  const choose = (name) => {
    storage.explainer = name;
    signal("reload");
  };
  const text =
    "What the model does across all rows. Open a region that looks wrong, and correct it.";
  const grouping = h(
    "label.line",
    h("small", "Regions"),
    select("Regions", options, explainer, choose),
  );
  return { element: h("div.stack", heading("Model overview", text, grouping), element), keys };
}

function noModel() {
  return empty(
    "There is no model yet",
    "Label a row of each of two classes, and the model's view of all the rows appears here.",
    h("a.button.primary", { href: "#case" }, "Label a case"),
    h("a.button", { href: "#search" }, "Search for an example"),
  );
}
