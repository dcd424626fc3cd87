// Composing a reasoning rule from the words of a heat map.

import { previewAndTell } from "../answers.js";
import { dialog, footer } from "../dialog.js";
import { fill, h } from "../dom.js";
import { classOptions, select } from "../parts.js";
import { signal } from "../store.js";

const VERBS = [
  ["increase", "should speak for the class"],
  ["decrease", "should make no difference"],
];

/** A rule in words. */
export function ruleInWords({ label, increase, decrease }) {
  const listed = (terms) =>
    terms.map((term) => term.map((w) => `“${w}”`).join(" with ")).join(", ");
  const parts = [
    increase.length > 0 && `${listed(increase)} should speak for ${label}`,
    decrease.length > 0 && `${listed(decrease)} should make no difference`,
  ];
  return parts.filter(Boolean).join("; ");
}

export async function giveRule(explanation, status) {
  const rule = await dialog("Give a rule", (close) => form(explanation, status, close));
  if (!rule) return;
  const feedback = [{ type: "ReasoningRule", ...rule }];
  if (await previewAndTell({ title: ruleInWords(rule), feedback, status })) signal("reload");
}

function form({ drawing, weights, prediction }, status, close) {
  const words = [...new Set(drawing.words)].map((word) => [word, word]);
  const clauses = [];
  const lines = h("div.stack.tight");
  const within = h("input", { type: "number", min: 0, value: 5, required: true });
  const similar = h("input", { type: "checkbox" });
  let label = prediction;

  function addClause() {
    const clause = { word: weights[0]?.feature ?? words[0][0], other: null, verb: "decrease" };
    clauses.push(clause);
    draw();
  }

  function draw() {
    const line = (clause) => {
      const menu = (name, field, options) =>
        select(name, options, clause[field], (value) => (clause[field] = value));
      const partners = [[null, "by itself"], ...words.map(([word]) => [word, `with ${word}`])];
      const remove = () => (clauses.splice(clauses.indexOf(clause), 1), draw());
      return h(
        "div.line",
        menu("Word", "word", words),
        menu("Partner", "other", partners),
        menu("Effect", "verb", VERBS),
        clauses.length > 1 &&
          h("button.quiet", { type: "button", onclick: remove, "aria-label": "Remove" }, "✕"),
      );
    };
    fill(lines, clauses.map(line));
  }

  function onsubmit(event) {
    event.preventDefault();
    const terms = (verb) =>
      clauses
        .filter((clause) => clause.verb === verb)
        .map(({ word, other }) => (other === null ? [word] : [word, other]));
    const increase = terms("increase");
    close({
      // A rule that only takes words away is no evidence for any class.
      label: increase.length ? label : null,
      increase,
      decrease: terms("decrease"),
      within: within.valueAsNumber,
      similar: similar.checked,
    });
  }

  addClause();
  const classes = select("Class", classOptions(status), label, (value) => (label = value));
  return h(
    "form.stack.rule-form",
    { onsubmit },
    h("p.muted", "The rule holds in every text that has all its words near each other."),
    lines,
    h("div", h("button", { type: "button", onclick: addClause }, "Add a word")),
    h("label.line", "The class that words should speak for", classes),
    h("label.line", "The most words between them", within),
    h("label.line", similar, "Also match similar words (downloads a language model once)"),
    footer(close, h("button.primary", "Preview")),
  );
}
