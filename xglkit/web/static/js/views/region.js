// One region: its rows, its parts, and a label for its whole rule.

import { previewAndTell } from "../answers.js";
import { get } from "../api.js";
import { dialog, footer } from "../dialog.js";
import { fill, h } from "../dom.js";
import { chip, conditions, empty, isSampled, kbd, labelsOf } from "../parts.js";
import { signal, store } from "../store.js";
import { cards, fidelity, known, size } from "./cards.js";
import { listing, rowList } from "./rows.js";

export async function regionView(id) {
  const region = known.get(id);
  const overview = h("a", { href: "#overview" }, "Model overview");
  if (!region)
    return {
      element: empty(
        "This region is from an old overview",
        "Regions change as the model learns.",
        overview,
      ),
    };
  const { status } = store;
  region.listing ??= listing({ region: id, show: region.n_unlabelled ? "unlabelled" : "all" });
  const list = await rowList(region.listing, { rule: region.rule });
  const parts = h("div.stack", { hidden: true });

  async function drill() {
    const { regions, status } = await get("regions", { within: id });
    const inner = regions.length > 1 && cards(regions, status, { parent: region }).element;
    fill(
      parts,
      h("h2", "Parts of this region"),
      inner || h("p.muted", "It cannot be split further."),
    );
    parts.hidden = false;
    parts.querySelector("a")?.focus();
  }

  const trail = (outer) =>
    outer
      ? [
          trail(outer.parent),
          " › ",
          h("a", { href: `#region/${outer.id}` }, outer.title ?? outer.rule?.text ?? "Region"),
        ]
      : [];
  const labelIt = async () =>
    region.rule && labelRule(region.rule, (await get(`regions/${id}/rule`)).rule);
  const element = h(
    "div.stack",
    h("p", overview, trail(region.parent)),
    h(
      "section.card.stack.tight",
      h(
        "div.line.spread",
        h("h1.line", "Region predicted", chip(region.prediction, status)),
        h(
          "div.line",
          h("button", { onclick: drill }, "Drill down", kbd("d")),
          region.rule && h("button", { onclick: labelIt }, "Label the whole rule", kbd("r")),
        ),
      ),
      region.title && h("h2", region.title),
      region.rule && conditions(region.rule, region.exact),
      h("p.line", size(region, status), fidelity(region)),
      isSampled(status) && h("small", "A sample of its rows is listed. Search covers them all."),
      region.notes.map((note) => h("p.note", note)),
    ),
    parts,
    list.element,
  );
  return { element, reload: list.load, keys: { ...list.keys, d: drill, r: labelIt } };
}

/** Ask which class a rule's rows have, and preview that. `record` is the rule as feedback has it. */
export async function labelRule(rule, record) {
  const { status } = store;
  const label = await dialog("Which class are the rows of this rule?", (close) => [
    conditions(rule),
    h(
      "div.line",
      labelsOf(status).map((name) =>
        h("button", { onclick: () => close(name) }, chip(name, status)),
      ),
    ),
    footer(close),
  ]);
  if (label === undefined) return;
  const feedback = [{ type: "RuleLabel", rule: record, label }];
  if (await previewAndTell({ title: `Rows where ${rule.text} are ${label}`, feedback, status }))
    signal("reload");
}
