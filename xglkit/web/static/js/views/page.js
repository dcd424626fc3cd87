// The page that teaches most for its effort: confirm it, but for the rows that are wrong.

import { get } from "../api.js";
import { dialog, footer } from "../dialog.js";
import { fill, h } from "../dom.js";
import { chip, empty, heading, kbd, labelsOf } from "../parts.js";
import { cards } from "./cards.js";
import { chooseFeature } from "./marking.js";
import { listing, rowList } from "./rows.js";

// What is not saved yet outlasts a look at another view.
const kept = listing(null);
const marks = new Map();

export async function pageView() {
  const shown = await get("page");
  const { status, columns, regions, rows } = shown;
  if (!rows.length) return { element: noPage(status) };
  const features = h("div.stack.tight.marks");

  function toggle(feature, item) {
    if (!marks.delete(feature)) marks.set(feature, { features: [feature], ...item });
    drawMarks();
    list.drawActions();
  }

  async function markWord(word) {
    const label = marks.has(word) ? null : await askForClass(word, status);
    if (label !== undefined) toggle(word, { type: "Relevant", label });
  }

  function drawMarks() {
    const strike = (name) =>
      h(
        "button",
        {
          class: [marks.has(name) && "struck"],
          "aria-pressed": String(marks.has(name)),
          onclick: () => toggle(name, { type: "Irrelevant" }),
        },
        name,
      );
    const keyword = ([word, { label }]) =>
      h("button", { title: "Take back", onclick: () => toggle(word) }, word, chip(label, status));
    const keywords = [...marks].filter(([, { type }]) => type === "Relevant");
    fill(
      features,
      columns.length > 0 &&
        h(
          "div.line",
          h("span.muted", "The model leans on these. Strike out any that gives the answer away:"),
          columns.map(strike),
        ),
      passages.length > 0 &&
        h(
          "div.line",
          h("span.muted", "Click a word that gives its class away."),
          h("button", { onclick: markAnyWord }, "Mark a word", kbd("f")),
          keywords.map(keyword),
        ),
    ).hidden = !features.firstChild;
  }

  const passages = rows.flatMap((row) => row.passages);
  const markAnyWord = () =>
    passages.length > 0 &&
    chooseFeature({ columns: [], passages }).then((word) => word && markWord(word));
  const isShown = (name) =>
    columns.includes(name) || passages.some(([, pieces]) => pieces.some(([, w]) => w === name));
  for (const name of marks.keys()) if (!isShown(name)) marks.delete(name);
  drawMarks();

  const rule = { features: columns }; // puts those columns first
  const list = await rowList(kept, { given: shown, marks, onword: markWord, rule });
  const text = "Correct the rows that the model has wrong, then confirm the page.";
  const element = h(
    "div.stack",
    heading("One page", text),
    features,
    list.element,
    regions.length > 0 && [
      h("h2", "Or look for what the model has missed in these regions"),
      cards(regions, status).element,
    ],
  );
  return { element, keys: { ...list.keys, f: markAnyWord } };
}

function askForClass(word, status) {
  const choice = (close) => (name) =>
    h("button", { onclick: () => close(name) }, chip(name, status));
  return dialog(`"${word}" is evidence for which class?`, (close) => [
    h("p.muted", "Texts with this word will lean towards the class. It is saved with the page."),
    h("div.line", labelsOf(status).map(choice(close))),
    footer(close),
  ]);
}

function noPage({ has_model }) {
  return has_model
    ? empty("Every row has an answer", "There is no page left to confirm.")
    : empty(
        "There is no model yet",
        "Label a row of each of two classes. From then on you can confirm ten rows at a time.",
        h("a.button.primary", { href: "#case" }, "Label a case"),
      );
}
