// Debugging: what the model relies on, where it errs, and which labels look wrong.

import { previewAndTell, tell } from "../answers.js";
import { get } from "../api.js";
import { h, moveFocus } from "../dom.js";
import { chip, empty, excerpt, heading, select } from "../parts.js";
import { storage } from "../storage.js";
import { signal, store } from "../store.js";
import { isReviewing } from "../suggestion.js";
import { ASKED, explainerOptions } from "./explainers.js";
import { known } from "./cards.js";
import { disableByWord, drawing } from "./drawings.js";
import { editWeight } from "./weights.js";

export async function debugView() {
  if (!store.status.has_model)
    return { element: empty("There is no model yet", "Label a row of each of two classes.") };
  const options = await explainerOptions("findings");
  if (isReviewing()) options.unshift(ASKED);
  const wanted = [storage.findings, "", "reliance", options[0]?.[0]];
  const explainer = wanted.find((each) => options.some(([name]) => name === each));
  const { findings, status } = await get("findings", { explainer });

  const choose = (name) => {
    storage.findings = name;
    signal("reload");
  };
  const moveOn = async () => {
    const feedback = [{ type: "Dismiss" }];
    if (await tell({ title: "Nothing more was wrong", feedback, status })) signal("reload");
  };
  const list = h(
    "ol.card.flush.entries.findings",
    findings.map((each) => finding(each, status)),
  );
  const element = h(
    "div.stack.narrow",
    heading(
      "Debug",
      "Look for what the model has learnt wrongly. Each answer is previewed, and can be undone.",
      h("label.line", h("small", "Show"), select("Findings", options, explainer, choose)),
      !explainer && h("button", { onclick: moveOn }, "The rest is fine"),
    ),
    disableByWord(findings, status),
    findings.length ? list : empty("Nothing was found", "Try another kind of finding."),
  );
  const step = (by) => () => moveFocus(list.querySelectorAll(".answers > :first-child"), by);
  return { element, keys: { j: step(1), k: step(-1) } };
}

function finding(shown, status) {
  const { summary, prototype, prediction, weights, choices, rows, id } = shown;
  if (id) known.set(id, shown);
  const answer = ({ title, text, feedback }) =>
    h(
      "button",
      {
        onclick: async () =>
          (await previewAndTell({ title: text, feedback: [feedback], status })) && signal("reload"),
      },
      title,
    );
  const isCase = shown.kind === "local";
  const reason = ({ description, weight }) =>
    h("span.reason", { class: [weight < 0 && "opposing"] }, weight < 0 ? "− " : "+ ", description);
  const cited = shown.rule ?? { features: weights.map(({ feature }) => feature) };
  const example = (row) =>
    h("a.glimpse", { href: `#case/${row.row}` }, excerpt(row, status, cited));
  const title = ({ row, label }) =>
    h(
      "div.line",
      h("b", `Row ${row}`),
      h("small", "predicted"),
      chip(prediction, status),
      label !== null && [h("small", "labelled"), chip(label, status)],
    );
  const edit = () => editWeight(prototype, weights[0].feature, status);
  return h(
    "li",
    h(
      "div.stack.tight",
      summary ? h("b", summary) : title(rows[0]),
      isCase && h("div.line", weights.map(reason)),
      drawing(shown, status),
      shown.notes.map((note) => h("p.note", note)),
      rows.map(example),
    ),
    h(
      "div.stack.tight.answers",
      choices.map(answer),
      !isCase &&
        weights.length === 1 &&
        status.has_weights &&
        h("button", { onclick: edit }, "Edit its weight"),
      isCase && h("a.button", { href: `#case/${prototype}` }, "Open"),
      id && h("a.button", { href: `#region/${id}` }, "Open"),
    ),
  );
}
