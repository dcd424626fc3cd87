// Saying what a feature means: irrelevant here, irrelevant everywhere, or evidence for a class.

import { previewAndTell } from "../answers.js";
import { get } from "../api.js";
import { dialog, footer } from "../dialog.js";
import { h } from "../dom.js";
import { chip, labelsOf, select } from "../parts.js";
import { signal } from "../store.js";
import { editWeight } from "./weights.js";

/** Ask about a feature. `struck` is the set of those irrelevant here, and `label` labels the case. */
export async function markFeature(shown, feature, { struck, label }) {
  const { status, patches } = shown;
  const { description, rule, edits } = await get("feature", { row: shown.row, name: feature });

  async function apply(title, item) {
    if (await previewAndTell({ title, feedback: [item], status })) signal("reload");
  }

  const here = () => struck.delete(feature) || struck.add(feature);
  const everywhere = () =>
    apply(`${feature} is irrelevant everywhere`, { type: "Irrelevant", features: [feature] });
  const evidence = (name) => {
    if (patches)
      return label(
        name,
        patches.features.filter((other) => other !== feature),
      );
    const item = rule ? { type: "RuleLabel", rule } : { type: "Relevant", features: [feature] };
    return apply(`${description} is evidence for ${name}`, { ...item, label: name });
  };
  const effect = patches
    ? "Labels this image, and marks its other patches irrelevant."
    : rule
      ? `Labels the rows where ${description}, at a lower weight than your own labels.`
      : "Texts with this word lean towards the class.";

  const action = await dialog(description, (close) => {
    if (status.ignored.includes(feature)) {
      const text = "The model never uses this. To bring it back, undo that answer in History.";
      return [h("p", text), footer(close, null, "Close")];
    }
    const option = (title, text, chosen) =>
      h("button.option", { onclick: () => close(chosen) }, title, h("small", text));
    const evidenceFor = (name) =>
      h("button", { onclick: () => close(() => evidence(name)) }, chip(name, status));
    return [
      struck.has(feature)
        ? option("Relevant after all", "Take back the mark on this row.", here)
        : option("Irrelevant here", "It should not decide this row. Saved with your label.", here),
      option("Irrelevant everywhere", `The model will never use ${feature}.`, everywhere),
      edits.length > 0 &&
        option("Edit its weight", "Raise, lower or remove it, or fix its sign.", () =>
          editWeight(shown.row, feature, status),
        ),
      h(
        "div.stack.tight",
        h("b", "Evidence for a class"),
        h("small", effect),
        h("div.line", labelsOf(status).map(evidenceFor)),
      ),
      footer(close),
    ];
  });
  await action?.();
}

/** Pick any of the case's features from a list, which the keyboard can reach as words cannot. */
export function chooseFeature({ columns, passages, patches }) {
  const words = passages.flatMap(([, pieces]) =>
    pieces.map(([, feature]) => feature).filter(Boolean),
  );
  const features = [...new Set([...columns, ...words, ...(patches?.features ?? [])])];
  let [chosen] = features;
  return dialog("Mark a feature", (close) => [
    select(
      "Feature",
      features.map((name) => [name, name]),
      chosen,
      (name) => (chosen = name),
    ),
    footer(close, h("button.primary", { onclick: () => close(chosen) }, "Continue")),
  ]);
}
