// The menus of explainers, which list whatever is installed and suits the model.

import { get } from "../api.js";

export const ASKED = ["", "As the strategy suggests"];

/** The [name, title] of each explainer whose scope is "row", "regions" or "findings". */
export async function explainerOptions(wanted) {
  const { explainers } = await get("explainers");
  return explainers.filter(({ scope }) => scope === wanted).map(({ name, title }) => [name, title]);
}
