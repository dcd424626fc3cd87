// A page of rows to correct or confirm, each with the model's own prediction.

import { previewAndTell, tell } from "../answers.js";
import { get } from "../api.js";
import { fill, h, moveFocus } from "../dom.js";
import { count } from "../format.js";
import { classKeys, classOptions, empty, kbd, labelsOf, pager, select } from "../parts.js";
import { signal } from "../store.js";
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

/**
 * List the rows that pass a listing's filter. After changing the filter, call `load(0)`.
 *
 * Or list the `given` rows and status, after which the view moves on. Their labels are feedback of
 * some `type`, and any `marks` in that map are saved with them.
 */
export async function rowList(kept, options = {}) {
  const { rule, controls, given, type = "Label", marks = new Map(), onword } = options;
  const { filter, corrections } = kept;
  const isAudit = type === "AuditLabel";
  // Elsewhere an unsure row can be left for later. Here it would come straight back.
  const asFeedback = (byRow) =>
    [...byRow]
      .filter(([, label]) => given || label !== LEFT_OUT)
      .map(([row, label]) => (label === LEFT_OUT ? { type: "Skip", row } : { type, row, label }));
  for (const row of corrections.keys())
    if (given && !given.rows.some((each) => each.row === row)) corrections.delete(row);
  const [filters, actions, body] = [h("div.line"), h("div.line.spread.actions"), h("div")];
  const selected = new Set();
  const keys = {};
  let { page } = kept;
  let latestRequest = 0;

  async function load(offset = page?.offset ?? 0) {
    const request = ++latestRequest;
    const found = given
      ? { ...given, total: given.rows.length }
      : await get("rows", { ...filter, offset, limit: LIMIT });
    if (request !== latestRequest) return;
    if (!found.rows.length && offset > 0) return load(Math.max(offset - LIMIT, 0));
    // A correction to a class that has since been renamed must be sent with its own revision.
    const isCurrent = ({ label }) => label === undefined || labelsOf(found.status).includes(label);
    const status = asFeedback(corrections).every(isCurrent) ? found.status : page.status;
    if (!given && (!filters.firstChild || status.revision !== page.status.revision))
      drawFilters(status);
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
    const shared = { rule, corrections, selected, correct, onword, isAudit };
    fill(body, page.total ? rowTable(page, { ...shared, onchange: drawActions }) : nothing);
    body.querySelector(`[data-row="${focused}"]`)?.focus();
    drawActions();
  }

  function drawActions() {
    const n = asFeedback(corrections).length + marks.size;
    const choices = [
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
            n && !isUnfinished(),
            saveCorrections,
          ),
      selected.size > 0 && select("Label the selected rows", choices, undefined, correctChosen),
    );
    fill(actions, buttons, !given && page.total > 0 && pager(page, load));
    actions.hidden = !page.total && !n;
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
    const accepted = open
      .filter(({ row }) => !corrections.has(row))
      .map(({ row, prediction }) => ({ type: "ConfirmedLabel", row, label: prediction }));
    const click = accepted.length ? [{ type: "ConfirmPage" }] : [];
    return [...click, ...accepted, ...asFeedback(corrections)];
  }

  // Rows without an answer would make way for new ones, and leave an audit of the easy rows.
  const isUnfinished = () => isAudit && corrections.size < page.rows.length;

  async function save(feedback) {
    if (isUnfinished() || !(feedback.length || marks.size)) return;
    const n = feedback.filter((item) => "label" in item).length;
    const deeds = [
      feedback.length && `${count(n, "row")} ${isAudit ? "audited" : "labelled"}`,
      marks.size && `${[...marks.keys()].join(", ")} marked`,
    ];
    const answer = {
      title: deeds.filter(Boolean).join(", and "),
      feedback: [...feedback, ...marks.values()],
      status: page.status,
    };
    const isBroad = given ? marks.size > 0 : n > BROAD;
    if (!(await (isBroad ? previewAndTell : tell)(answer))) return;
    for (const { row } of feedback) corrections.delete(row);
    marks.clear();
    // Or the next page would open part of the way down, and its first rows be confirmed unread.
    scrollTo(0, 0);
    if (given) signal("restart");
    else await load();
  }

  const confirmPage = () => save(confirmed());
  const saveCorrections = () => save(asFeedback(corrections));
  const turn = (by) => () =>
    !given && page.offset + by >= 0 && page.offset + by < page.total && load(page.offset + by);
  const step = (by) => () => moveFocus(body.querySelectorAll("[data-row]"), by);
  const inFocus = (selector) => () =>
    document.activeElement.closest("[data-row]")?.querySelector(selector)?.click();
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
    element: h("div.stack", !given && h("div.line.filters", controls, filters), actions, body),
    load,
    drawActions,
    keys,
  };
}

// As Python spells it, which is what the server compares.
const asText = (label) => (typeof label === "boolean" ? (label ? "True" : "False") : String(label));
