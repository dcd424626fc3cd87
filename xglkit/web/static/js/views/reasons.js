// The model's prediction for one case, explained in the way that the person chooses.

import { previewAndTell } from "../answers.js";
import { h } from "../dom.js";
import { percent } from "../format.js";
import { chip, excerpt, kbd, select } from "../parts.js";
import { storage } from "../storage.js";
import { signal } from "../store.js";
import { bars } from "./features.js";
import { labelRule } from "./region.js";

const RATINGS = ["no bearing", "little bearing", "some bearing", "similar", "very similar"];

export function reasons(shown, others, explainers) {
  const { prediction, confidence, explanation, status } = shown;
  if (prediction === null) {
    const text =
      "Once you have labelled rows of two classes, the model's guess and its reasons appear here.";
    return [h("h2", "No prediction yet"), h("p.muted", text)];
  }
  const { summary, rule, fidelity, weights, examples, notes } = explanation;
  const fit =
    !summary &&
    fidelity !== null &&
    ` These reasons explain ${percent(Math.max(fidelity, 0))} of how the model varies near this row.`;
  const choose = (name) => {
    storage.reasons = name;
    signal("reload");
  };
  const options = [["", "As the strategy suggests"], ...explainers.map((e) => [e.name, e.title])];
  return [
    h(
      "div.line.spread",
      h(
        "h2.line",
        "The model says",
        chip(prediction, status),
        h("span.muted", percent(confidence)),
      ),
      h("small", kbd("Enter"), " to agree"),
    ),
    h(
      "label.line",
      h("small", "Explain by"),
      select("Explainer", options, storage.reasons, choose),
    ),
    summary ? h("p", summary) : rule && h("p", `Because ${rule.text}.`),
    rule && h("div", h("button", { onclick: () => labelRule(rule, shown.rule) }, "Label the rule")),
    bars(shown, others.length === 1 ? String(others[0]) : "against"),
    weights.length > 0 && h("small", "Click a reason to correct it.", fit),
    examples.map((each) => example(each, shown)),
    notes.map((note) => h("p.note", note)),
  ];
}

function example(row, { row: explained, status }) {
  async function rate(rating) {
    const feedback = [{ type: "RateExample", row: explained, example: row.row, rating }];
    await previewAndTell({ title: `Row ${row.row} rated ${rating} of 5`, feedback, status });
    signal("reload");
  }
  const options = [[undefined, "Rate…"], ...RATINGS.map((text, i) => [i + 1, `${i + 1}: ${text}`])];
  return h(
    "div.stack.tight.influence",
    h(
      "div.line.spread",
      h(
        "span.line",
        h("a", { href: `#case/${row.row}` }, `Row ${row.row}`),
        chip(row.label, status),
        h("small", row.score.toFixed(3)),
      ),
      select(`Rate row ${row.row}`, options, undefined, rate),
    ),
    excerpt(row, status),
  );
}
