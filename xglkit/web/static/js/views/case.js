// One case: a row, the model's prediction and the reasons for it.

import { tell } from "../answers.js";
import { get } from "../api.js";
import { addClass } from "../classes.js";
import { fill, h, moveFocus } from "../dom.js";
import { chip, classKey, classKeys, colour, empty, heading, kbd, labelsOf } from "../parts.js";
import { storage } from "../storage.js";
import { on, signal } from "../store.js";
import { drawing } from "./drawings.js";
import { content } from "./features.js";
import { chooseFeature, markFeature } from "./marking.js";
import { reasons } from "./reasons.js";

// The case on screen, and the features marked irrelevant in it, which are sent with its label.
// A new class or a mark that holds everywhere reloads the view, and must not take the case away.
let open = null;
let cameFromAnotherView = false;
on("restart", () => (open = null));
addEventListener("hashchange", () => {
  open = null;
  cameFromAnotherView = true;
});

export async function caseView(row) {
  const { explainers } = await get("explainers");
  const local = explainers.filter(({ scope }) => scope === "row");
  const explainer = local.find(({ name }) => name === storage.reasons)?.name;
  const shown = await get("case", { row: row ?? open?.row, explainer });
  if (shown.row === null) return { element: nothingLeft() };
  if (open?.row !== shown.row) open = { row: shown.row, struck: new Set() };
  const { status, prediction } = shown;
  const { struck } = open;
  const pending = h("p.note");

  async function answer(title, ...feedback) {
    if (!(await tell({ title, feedback, status }))) return;
    if (element.isConnected) moveOn(row !== undefined);
  }

  function label(label, irrelevant = [...struck]) {
    const corrections = irrelevant.length
      ? [{ type: "Irrelevant", features: irrelevant, row: shown.row }]
      : [];
    return answer(
      `Row ${shown.row} is ${label}`,
      { type: "Label", row: shown.row, label },
      ...corrections,
    );
  }

  const skip = () => answer(`Row ${shown.row} skipped`, { type: "Skip", row: shown.row });

  async function mark(feature) {
    await markFeature(shown, feature, { struck, label });
    drawMarks();
  }

  function drawMarks() {
    for (const each of element.querySelectorAll("[data-feature]")) {
      const { feature } = each.dataset;
      each.classList.toggle("struck", struck.has(feature) || status.ignored.includes(feature));
    }
    const text = `Irrelevant here: ${[...struck].join(", ")}. Give the label to save this.`;
    fill(pending, struck.size > 0 && text).hidden = !struck.size;
  }

  const choice = (name) =>
    h(
      "button",
      { class: [name === prediction && "predicted"], onclick: () => label(name) },
      chip(name, status),
      kbd(classKey(name, status)),
    );
  const markAny = () => chooseFeature(shown).then((feature) => feature && mark(feature));
  const others = labelsOf(status).filter((name) => name !== prediction);
  const element = h(
    "div.stack",
    {
      "--for": colour(prediction, status),
      "--against": colour(others.length === 1 ? others[0] : null, status),
      onclick: ({ target }) => {
        const feature = target.closest("[data-feature]")?.dataset.feature;
        if (feature) mark(feature);
      },
    },
    heading(
      `Row ${shown.row}`,
      standing(shown),
      h("button", { onclick: markAny }, "Mark a feature", kbd("f")),
    ),
    h(
      "section.card.stack.tight",
      h(
        "div.line.choices",
        h("h2", "Which class is this?"),
        labelsOf(status).map(choice),
        others.length < 1 && h("button", { onclick: addClass }, "Add a class", kbd("+")),
        h("button.quiet", { onclick: skip }, "Skip", kbd("s")),
      ),
      pending,
    ),
    shown.explanation?.drawing && h("section.card", drawing(shown.explanation, status)),
    h(
      "div.case",
      h("section.card.stack", content(shown)),
      h("section.card.stack", reasons(shown, others, local)),
    ),
  );
  drawMarks();

  const step = (by) => () => moveFocus(element.querySelectorAll(".bar"), by);
  const agree = () => prediction !== null && label(prediction);
  const keys = {
    ...classKeys(status, label),
    Enter: agree,
    s: skip,
    f: markAny,
    j: step(1),
    k: step(-1),
  };
  return { element, keys };
}

/** Go to the next case, or back to the list from which this one was opened. */
function moveOn(wasChosen) {
  if (!wasChosen) signal("restart");
  else if (cameFromAnotherView) history.back();
  else location.hash = "case";
}

function standing({ label, audited, rule_label, skipped }) {
  if (audited)
    return `Audited as ${label}. A label here takes it out of the audit, which may then flatter the model.`;
  if (label !== null) return `Labelled ${label}.`;
  if (rule_label !== null) return `A rule labels it ${rule_label}.`;
  return skipped ? "Skipped earlier." : null;
}

function nothingLeft() {
  return empty(
    "No case is left to ask about",
    "Every row is labelled or skipped. You can still check what the model has learnt, and correct labels.",
    h("a.button", { href: "#overview" }, "Model overview"),
    h("a.button", { href: "#debug" }, "Debug"),
    h("a.button.primary", { href: "#export" }, "Export"),
  );
}
