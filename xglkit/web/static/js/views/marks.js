// What has changed in the overview since this browser last showed it.

import { number } from "../format.js";
import { storage } from "../storage.js";

/** Remember these regions, and return a function that says how one differs from last time. */
export function marker(name, revision, regions) {
  const now = regions.map(outline);
  const last = JSON.parse(storage[name] ?? "null");
  // Looking again at the same model keeps the marks.
  const before = last?.revision === revision ? last.before : last?.now;
  storage[name] = JSON.stringify({ revision, now, before });
  return (region) => before && difference(outline(region), before);
}

function outline({ rule, prototype, prediction, n_rows }) {
  return { rule: rule?.text, prototype, prediction, n_rows };
}

function difference(region, before) {
  const old =
    before.find(({ rule }) => rule && rule === region.rule) ??
    before.find(({ prototype }) => prototype === region.prototype);
  if (!old) return "New";
  if (old.prediction !== region.prediction) return `Was ${old.prediction}`;
  if (old.rule !== region.rule) return "New rule";
  const growth = region.n_rows - old.n_rows;
  return growth ? `${number(Math.abs(growth))} ${growth > 0 ? "more" : "fewer"}` : null;
}
