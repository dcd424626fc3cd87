// Drawing a page of rows.

import { h } from "../dom.js";
import { percent } from "../format.js";
import { chip, classOptions, isLong, ordered, select, thumbnail } from "../parts.js";

/** In place of a correction: the person is not sure, so confirming the page passes the row over. */
export const LEFT_OUT = Symbol("left out");

export function rowTable({ rows, status }, options) {
  const { rule, corrections, selected, correct, onchange, onword, isAudit } = options;
  // Each column stands for itself by its longest value.
  const longest = (i) =>
    rows.map(({ cells }) => cells[i]).reduce((a, b) => (b[1].length > a[1].length ? b : a));
  const columns = ordered(
    rows[0].cells.map((_, i) => longest(i)),
    rule,
  );

  const boxes = rows.map(({ row }) => {
    const box = h("input", {
      type: "checkbox",
      "aria-label": `Select row ${row}`,
      checked: selected.has(row),
    });
    box.onchange = () => {
      selected[box.checked ? "add" : "delete"](row);
      onchange();
    };
    return box;
  });
  const all = h("input", { type: "checkbox", "aria-label": "Select all rows on this page" });
  all.onchange = () => boxes.forEach((box) => box.checked !== all.checked && box.click());

  function line(row, i) {
    const values = new Map(row.cells);
    const passages = new Map(row.passages);
    const choices = [[undefined, standing(row)], ...classOptions(status), [LEFT_OUT, "Not sure"]];
    const choose = (label) => {
      correct(row.row, label);
      element.classList.toggle("corrected", label !== undefined);
      onchange();
    };
    // The label given there replaces any correction here.
    const link = {
      href: `#case/${row.row}`,
      "aria-label": `Open row ${row.row}`,
      onclick: () => choose(),
    };
    const element = h(
      "tr",
      { tabindex: -1, "data-row": row.row, class: [corrections.has(row.row) && "corrected"] },
      h("td", boxes[i]),
      // A case shows the prediction, and its label would train the model.
      h("td", isAudit ? String(row.row) : h("a", link, String(row.row))),
      verdict(
        "td",
        status.has_model && [
          chip(row.prediction, status),
          " ",
          h("small", percent(row.confidence)),
          dissent(row),
        ],
        select(`Label of row ${row.row}`, choices, corrections.get(row.row), choose),
      ),
      status.images && h("td", thumbnail(row.row)),
      columns.map(([name, widest]) =>
        passages.has(name)
          ? h("td.long", passage(passages.get(name), onword))
          : h("td", { class: [isLong(widest) && "long"] }, values.get(name)),
      ),
    );
    return element;
  }

  const head = h(
    "tr",
    h("th", all),
    h("th", "Row"),
    verdict("th", status.has_model && "Model says", "Your label"),
    status.images && h("th", "Image"),
    columns.map(([name]) => h("th", name)),
  );
  return h("div.card.flush", h("table.rows", h("thead", head), h("tbody", rows.map(line))));
}

/** The prediction and the label share a cell, so that both stay in sight as a wide row scrolls. */
function verdict(tag, prediction, label) {
  return h(`${tag}.verdict`, h("div", prediction && h("span", prediction), h("span", label)));
}

/** A machine's suggestion, where it differs from the prediction. */
function dissent({ suggestion, prediction }) {
  const differs = suggestion && suggestion.label !== prediction;
  return differs && h("p", h("small", `${suggestion.source} suggests ${suggestion.label}`));
}

/** A text in full, whose words can be clicked if there is an `onword` to call. */
function passage(pieces, onword) {
  const piece = ([text, word]) =>
    word && onword ? h("span", { "data-feature": word, onclick: () => onword(word) }, text) : text;
  return h("p.passage", pieces.map(piece));
}

function standing({ label, audited, rule_label, skipped }) {
  if (audited) return `${label}, by audit`;
  if (label !== null) return `✓ ${label}`;
  if (rule_label !== null) return `${rule_label}, by rule`;
  return skipped ? "Skipped" : "—";
}
