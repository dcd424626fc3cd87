// Editing a feature's weight, with the effect shown as the person chooses.

import { author, tell } from "../answers.js";
import { get, post } from "../api.js";
import { changeDetails, changeSummary, clashes } from "../change.js";
import { dialog, footer } from "../dialog.js";
import { fill, h } from "../dom.js";
import { classOptions, select } from "../parts.js";
import { signal } from "../store.js";

/** Each edit: what the model must allow, its wording, and the feedback that it makes. */
const EDITS = [
  ["shift", "Raise it for", (aim, by) => ({ type: "ShiftWeight", ...aim, by })],
  ["shift", "Lower it for", (aim, by) => ({ type: "ShiftWeight", ...aim, by: -by })],
  ["sign", "Never let it count against", (aim) => ({ type: "ConstrainSign", ...aim, sign: 1 })],
  ["sign", "Never let it count for", (aim) => ({ type: "ConstrainSign", ...aim, sign: -1 })],
  ["scale", "Remove it", ({ feature }) => ({ type: "ScaleWeight", feature, factor: 0 })],
];

export async function editWeight(row, feature, status) {
  const { edits, level } = await get("feature", { row, name: feature });
  const options = EDITS.filter(([need]) => edits.includes(need)).map((edit) => [edit, edit[1]]);
  const chosen = { edit: options[0][0], label: status.classes[0].label, by: 1 };
  const effect = h("div.stack.effect", { "aria-live": "polite" });
  let latestRequest = 0;

  const item = () => chosen.edit[2]({ feature, level, label: chosen.label }, chosen.by);

  async function update(changes) {
    Object.assign(chosen, changes);
    labels.hidden = chosen.edit[0] === "scale";
    size.hidden = chosen.edit[0] !== "shift";
    amount.textContent = chosen.by;
    const request = ++latestRequest;
    const body = { feedback: [item()], revision: status.revision, author: author() };
    const shown = await post("preview", body).then(
      (change) => [
        h("p", changeSummary(change, "would change"), clashes(change)),
        changeDetails(change, status),
      ],
      (error) => h("p.error", error.message),
    );
    if (request === latestRequest) fill(effect, shown);
  }

  const labels = select("Class", classOptions(status), chosen.label, (label) => update({ label }));
  const amount = h("b");
  const slider = h("input", {
    type: "range",
    min: 0.25,
    max: 8,
    step: 0.25,
    value: chosen.by,
    onchange: () => update({ by: slider.valueAsNumber }),
  });
  const size = h("label.line", "By", slider, amount, h("small", "log-odds"));
  const name = level === null ? feature : `${feature} is ${level}`;
  update();
  const agreed = await dialog(`The weight of ${name}`, (close) => [
    h(
      "div.line",
      select("Edit", options, chosen.edit, (edit) => update({ edit })),
      labels,
    ),
    size,
    effect,
    footer(close, h("button.primary", { onclick: () => close(true) }, "Apply")),
  ]);
  if (agreed && (await tell({ title: `The weight of ${name}`, feedback: [item()], status })))
    signal("reload");
}
