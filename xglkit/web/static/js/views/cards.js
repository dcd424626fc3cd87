// Regions as cards.

import { h, moveFocus } from "../dom.js";
import { count, percent } from "../format.js";
import { chip, colour, conditions, excerpt, isSampled, meter, thumbnail } from "../parts.js";

/** The regions that this tab has shown, by id, each with the region that it lies in. */
export const known = new Map();

/** Draw regions. `markOf` says how one differs from last time, if it does. */
export function cards(regions, status, { parent, markOf = () => null } = {}) {
  for (const region of regions) known.set(region.id, { ...region, parent });
  const shared = (regions[0]?.notes ?? []).filter((note) =>
    regions.every(({ notes }) => notes.includes(note)),
  );
  const card = (region) => {
    const mark = markOf(region);
    return h(
      "a.card.stack.region",
      { href: `#region/${region.id}`, "--colour": colour(region.prediction, status) },
      h("div.line.spread", chip(region.prediction, status), mark && h("span.badge", mark)),
      status.images && h("div.strip", region.typical.map(thumbnail)),
      region.title
        ? h("h2", region.title)
        : region.rule && !status.images && conditions(region.rule, region.exact),
      region.summary && h("p", region.summary),
      region.notes.map((note) => !shared.includes(note) && h("small", note)),
      h(
        "div.stack.tight.figures",
        h("p", size(region, status)),
        meter(region.coverage ?? 0),
        fidelity(region),
      ),
      !status.images && h("div.stack.tight.prototype", examples(region, status)),
    );
  };
  const grid = h("div.regions", regions.map(card));
  const element = h(
    "div.stack",
    shared.map((note) => h("p.note", note)),
    grid,
  );
  const step = (by) => () => moveFocus(grid.children, by);
  return { element, keys: { j: step(1), k: step(-1) } };
}

export function size({ n_rows, coverage }, status) {
  return [
    h("b", isSampled(status) && "About ", count(n_rows, "row")),
    coverage !== null && h("span.muted", ` · ${percent(coverage)} of all`),
  ];
}

export function fidelity({ fidelity, baseline, prediction }) {
  if (fidelity === null) return null;
  const guess = baseline !== null && ` · a constant guess ${percent(baseline)}`;
  const title = `The model says ${prediction} for ${percent(fidelity)} of these rows.`;
  return h("small", { title }, `Fidelity ${percent(fidelity)}`, guess);
}

function examples({ excerpts, prototype, example, rule }, status) {
  const marked = ([text, isKeyword]) => (isKeyword ? h("mark", text) : text);
  return excerpts.length
    ? excerpts.map((pieces) => h("p.excerpt", { dir: "auto" }, pieces.map(marked)))
    : [h("small", `Typical: row ${prototype}`), excerpt(example, status, rule)];
}
