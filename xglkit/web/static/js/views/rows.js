// A page of rows to correct or confirm, each with the model's own prediction.

import { previewAndTell, tell } from "../answers.js";
import { get } from "../api.js";
import { fill, h, moveFocus } from "../dom.js";
import { count } from "../format.js";
import { classKeys, classOptions, empty, kbd, labelsOf, pager, select } from "../parts.js";
import { LEFT_OUT, rowTable } from "./table.js";

const LIMIT = 10;
/** An answer with more labels than this is previewed. */
const BROAD = 5;
const SHOWN = Object.entries({
  all: "All rows",
  unlabelled: "Unlabelled",
  labelled: "Labelled",
  mistaken: "Labelled, but predicted otherwise",
  skipped: "Skipped",
});

/** What a list is to remember while the person is away: its filter, page and unsaved corrections. */
export const listing = (filter) => ({ filter, page: null, corrections: new Map() });

/** List the rows that pass a listing's filter. After changing the filter, call `load(0)`. */
export async function rowList(kept, { rule, controls } = {}) {
  const { filter, corrections } = kept;
  const [filters, actions, body] = [h("div.line"), h("div.line.spread.actions"), h("div")];
  const selected = new Set();
  const keys = {};
  let { page } = kept;
  let latestRequest = 0;

  async function load(offset = page?.offset ?? 0) {
    const request = ++latestRequest;
    const found = await get("rows", { ...filter, offset, limit: LIMIT });
    if (request !== latestRequest) return;
    if (!found.rows.length && offset > 0) return load(Math.max(offset - LIMIT, 0));
    // A correction to a class that has since been renamed must be sent with its own revision.
    const isCurrent = ({ label }) => labelsOf(found.status).includes(label);
    const status = asFeedback(corrections).every(isCurrent) ? found.status : page.status;
    if (!filters.firstChild || status.revision !== page.status.revision) drawFilters(status);
    kept.page = page = { ...found, status, offset, limit: LIMIT };
    selected.clear();
    Object.assign(keys, classKeys(status, correctChosen));
    draw();
  }

  function drawFilters(status) {
    const narrow = (name) => (value) => {
      filter[name] = value;
      load(0);
    };
    const predicted = [
      [undefined, "Any prediction"],
      ...classOptions(status).map(([label]) => [asText(label), `Predicted ${label}`]),
    ];
    fill(
      filters,
      select("Show", SHOWN, filter.show, narrow("show")),
      status.has_model && select("Predicted", predicted, filter.predicted, narrow("predicted")),
    );
  }

  function draw() {
    const focused = focusedRow();
    const nothing = empty("No row matches", "Try fewer words, or loosen the filters.");
    fill(
      body,
      page.total
        ? rowTable(page, { rule, corrections, selected, correct, onchange: drawActions })
        : nothing,
    );
    body.querySelector(`[data-row="${focused}"]`)?.focus();
    drawActions();
  }

  function drawActions() {
    const n = asFeedback(corrections).length;
    const options = [
      [undefined, `Label ${count(selected.size, "selected row")} as…`],
      ...classOptions(page.status),
    ];
    const button = (name, text, key, enabled, onclick) =>
      h(name, { disabled: !enabled, onclick }, text, kbd(key));
    const buttons = h(
      "div.line",
      page.status.has_model
        ? [
            button(
              "button.primary",
              n ? "Confirm page with corrections" : "Confirm page",
              "a",
              confirmed().length,
              confirmPage,
            ),
            button(
              "button",
              `Save only ${n ? count(n, "correction") : "corrections"}`,
              "w",
              n,
              saveCorrections,
            ),
          ]
        : button(
            "button.primary",
            `Save ${n ? count(n, "label") : "labels"}`,
            "w",
            n,
            saveCorrections,
          ),
      selected.size > 0 && select("Label the selected rows", options, undefined, correctChosen),
    );
    fill(actions, buttons, page.total > 0 && pager(page, load)).hidden = !page.total && !n;
  }

  function correct(row, label) {
    if (label === undefined) corrections.delete(row);
    else corrections.set(row, label);
  }

  function correctChosen(label) {
    const rows = selected.size ? [...selected] : [focusedRow()].filter((row) => row !== undefined);
    for (const row of rows) correct(row, label);
    selected.clear();
    draw();
  }

  function focusedRow() {
    const row = document.activeElement.closest("[data-row]")?.dataset.row;
    return row && Number(row);
  }

  /** The predictions on this page, for the rows that have no label yet, and the corrections. */
  function confirmed() {
    const open = page.rows.filter(
      ({ label, prediction, skipped }) => label === null && prediction !== null && !skipped,
    );
    return asFeedback(
      new Map([...open.map(({ row, prediction }) => [row, prediction]), ...corrections]),
    );
  }

  async function save(feedback) {
    if (!feedback.length) return;
    const answer = {
      title: `${count(feedback.length, "row")} labelled`,
      feedback,
      status: page.status,
    };
    if (!(await (feedback.length > BROAD ? previewAndTell : tell)(answer))) return;
    for (const { row } of feedback) corrections.delete(row);
    await load();
  }

  const confirmPage = () => save(confirmed());
  const saveCorrections = () => save(asFeedback(corrections));
  const turn = (by) => () =>
    page.offset + by >= 0 && page.offset + by < page.total && load(page.offset + by);
  const step = (by) => () => moveFocus(body.querySelectorAll("[data-row]"), by);
  const inFocus = (selector) => () =>
    document.activeElement.closest("[data-row]")?.querySelector(selector).click();
  Object.assign(keys, {
    a: confirmPage,
    w: saveCorrections,
    s: () => correctChosen(LEFT_OUT),
    x: inFocus("input"),
    Enter: inFocus("a"),
    j: step(1),
    k: step(-1),
    n: turn(LIMIT),
    p: turn(-LIMIT),
  });

  await load();
  return {
    element: h("div.stack", h("div.line.filters", controls, filters), actions, body),
    load,
    keys,
  };
}

function asFeedback(byRow) {
  const given = [...byRow].filter(([, label]) => label !== LEFT_OUT);
  return given.map(([row, label]) => ({ type: "Label", row, label }));
}

// As Python spells it, which is what the server compares.
const asText = (label) => (typeof label === "boolean" ? (label ? "True" : "False") : String(label));
