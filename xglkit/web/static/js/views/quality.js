// How good the model is, by an audit, and the next rows of that audit.

import { get } from "../api.js";
import { h } from "../dom.js";
import { count, percent } from "../format.js";
import { chip, empty, heading } from "../parts.js";
import { listing, rowList } from "./rows.js";

const kept = listing(null);

export async function qualityView() {
  const [{ estimate, outgrown, advice }, drawn] = [await get("quality"), await get("audit")];
  const { status } = drawn;
  const text =
    "The rows that you teach with are no fair sample. An audit is one, and never trains the model.";
  if (!status.has_model)
    return { element: empty("There is no model yet", "Label a row of each of two classes first.") };
  const blind = { ...drawn, status: { ...status, has_model: false } };
  const list = drawn.rows.length > 0 && (await rowList(kept, { given: blind, type: "AuditLabel" }));
  const element = h(
    "div.stack",
    heading("Quality", text),
    advice && h("p.note", advice),
    outgrown && h("p.note", "Rows were added since the last audit, so it no longer holds."),
    estimate ? figures(estimate, status) : !list && nothingToAudit(),
    list && [
      h(
        "div",
        h("h2", estimate ? "Audit more rows to narrow the ranges" : "Audit these rows"),
        h("p.muted", "Answer every row: leaving out the hard ones would flatter the model."),
      ),
      list.element,
    ],
  );
  return { element, keys: list ? list.keys : {} };
}

function nothingToAudit() {
  return empty(
    "No row is left to audit",
    "An audit needs unlabelled rows. Score the model on labelled rows that it has not seen.",
  );
}

export const range = ([, low, high]) => `${percent(low)} to ${percent(high)}`;

function figures({ n_rows, confidence, accuracy, classes, thresholds }, status) {
  const line = ({ label, precision, recall, f1, too_few }) =>
    h(
      "tr",
      h("td", chip(label, status)),
      too_few
        ? h("td.muted", { colSpan: 3 }, "Too few audited rows to say")
        : [precision, recall, f1].map((each) => h("td", each ? interval(each) : "Never predicted")),
    );
  const names = ["Class", "Precision: right when it says so", "Recall: found", "F1"];
  const threshold = (each) =>
    h(
      "tr",
      h("td", `${each.confidence} or more`),
      h("td", percent(each.coverage)),
      h("td", interval(each.accuracy)),
    );
  return h(
    "section.card.stack.quality",
    h("div.overall", h("h2", "Accuracy on all rows"), interval(accuracy)),
    table(names, classes.map(line)),
    thresholds.length > 0 && [
      h("h2", "Which predictions to accept"),
      h("p.muted", "Accept those above a confidence, and give the other rows to a person."),
      table(["Confidence", "Share of unlabelled rows", "Accuracy"], thresholds.map(threshold)),
    ],
    h(
      "small",
      `${percent(confidence)} intervals from ${count(n_rows, "audited row")}. `,
      "They speak of this data only, and cannot reveal a shortcut that holds across all of it.",
    ),
  );
}

function table(names, lines) {
  const cells = names.map((name) => h("th", name));
  return h("table", h("thead", h("tr", cells)), h("tbody", lines));
}

function interval(shares) {
  const [estimate, low, high] = shares;
  return h(
    "div.stack.tight",
    h("p", h("b", percent(estimate)), " ", h("span.muted", range(shares))),
    h("div.interval", { "--low": low, "--high": high, "--at": estimate }),
  );
}
