// The first screen: checking the column types, and naming the classes.

import { get, post } from "../api.js";
import { sameName } from "../classes.js";
import { fill, h } from "../dom.js";
import { count, number } from "../format.js";
import { chip, heading, select } from "../parts.js";
import { withProgress } from "../progress.js";
import { closeToast } from "../toast.js";

const KINDS = Object.entries({
  number: "Number",
  date: "Date",
  category: "Category",
  text: "Free text",
  label: "The label",
  ignore: "Leave out",
});

/** The types that settle a column which could be read in two ways. */
const READINGS = {
  "decimal-point": "Number, with a decimal point",
  "decimal-comma": "Number, with a decimal comma",
  "day-first": "Date, day first",
  "month-first": "Date, month first",
};

/** Show the form. Resolves once the session has started. */
export async function setUp(main) {
  const file = await get("setup");
  const kinds = new Map(file.columns.map(({ name, kind }) => [name, kind]));
  const [rows, chosenByHand] = [new Map(), new Set()];
  let guessing;
  const input = h("input", {
    placeholder: "Separated by commas, as in: billing, technical, other",
    "aria-label": "Class names",
    oninput: drawClasses,
    onpaste(event) {
      // The field would join cells pasted from a spreadsheet into one name.
      event.preventDefault();
      const names = event.clipboardData.getData("text").replace(/[\r\n\t]+/g, ", ");
      input.setRangeText(names, input.selectionStart, input.selectionEnd, "end");
      drawClasses();
    },
  });
  const [chips, fault] = [h("div.line"), h("p.error", { role: "alert" })];
  const start = h("button.primary", "Start teaching");

  function classes() {
    const inFile = file.columns.find(({ name }) => kinds.get(name) === "label")?.classes ?? [];
    const typed = input.value
      .split(",")
      .map((name) => name.trim())
      .filter(Boolean);
    const isFirst = (name, i, all) => all.findIndex((other) => sameName(name, other)) === i;
    return [...inFile, ...typed].filter(isFirst);
  }

  function drawClasses() {
    const status = { classes: classes().map((label) => ({ label })) };
    fill(
      chips,
      status.classes.map(({ label }) => chip(label, status)),
    );
  }

  // Which columns give the answer away depends on which is the label.
  async function guessAgain(label) {
    for (const column of (await get("setup", { label })).columns) {
      const shown = file.columns.find(({ name }) => name === column.name);
      if (column.note === shown.note || chosenByHand.has(column.name)) continue;
      kinds.set(column.name, Object.assign(shown, column).kind);
      rows.get(column.name).replaceWith(columnRow(column));
    }
  }

  function columnRow({ name, kind, note, reading, readings, examples, n_distinct, n_empty }) {
    const choose = (chosen) => {
      kinds.set(name, chosen);
      chosenByHand.add(name);
      row.classList.toggle("ignored", chosen === "ignore");
      drawClasses();
      if (chosen === "label") guessing = guessAgain(name);
    };
    const offered = [...readings.map((each) => [each, READINGS[each]]), ...KINDS];
    const options = file.images ? KINDS.slice(-2) : offered;
    const gaps = n_empty > 0 && `, ${number(n_empty)} empty`;
    const row = h(
      "tr",
      { class: [kind === "ignore" && "ignored"] },
      h("td", h("b", name), h("p", h("small", count(n_distinct, "value"), gaps))),
      h(
        "td",
        select(`Type of ${name}`, options, kind, choose),
        reading && h("p", h("small", reading)),
      ),
      h("td", h("p.excerpt", examples.join("  ·  ")), note && h("p.note", note)),
    );
    rows.set(name, row);
    return row;
  }

  async function submit() {
    await guessing;
    if (classes().length < 2 && ![...kinds.values()].includes("label")) {
      input.focus();
      throw new Error("Name at least two classes, or choose the column that holds the label.");
    }
    const form = { columns: Object.fromEntries(kinds), classes: classes() };
    await withProgress("Starting…", () => post("setup", form)).finally(closeToast);
  }

  const head = h(
    "thead",
    h(
      "tr",
      ["Column", "Type", "Examples"].map((name) => h("th", name)),
    ),
  );
  const flaggedFirst = file.columns.toSorted((a, b) => Boolean(b.note) - Boolean(a.note));
  const size = count(file.n_rows, file.images ? "image" : "row");
  const form = h(
    "form.stack.narrow.setup",
    heading(
      `Teach a model on ${file.name}`,
      `${size}. Answers are saved as you go, in ${file.session_file}`,
    ),
    file.notes.map((note) => h("p.note", note)),
    h(
      "section.card.stack",
      h(
        "div",
        h("h2", "What are the classes?"),
        h("p.muted", "You can add and rename them later."),
      ),
      h("div.line", input, start),
      chips,
      fault,
    ),
    file.columns.length > 0 && [
      h(
        "div",
        h("h2", "Check the columns"),
        h("p.muted", "Types are guessed from the values, and fixed once you start."),
      ),
      h("div.card.flush", h("table", head, h("tbody", flaggedFirst.map(columnRow)))),
    ],
  );
  drawClasses();
  fill(main, form);
  input.focus();

  await new Promise((started) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      start.disabled = true;
      submit().then(started, (error) => {
        fault.textContent = error.message;
        start.disabled = false;
      });
    };
  });
}
