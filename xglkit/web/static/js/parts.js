// Small pieces that several views show.

import { h } from "./dom.js";
import { number } from "./format.js";

const N_COLOURS = 7;

export const labelsOf = (status) => status.classes.map(({ label }) => label);

export function colour(label, status) {
  const index = labelsOf(status).indexOf(label);
  return index < 0 ? "var(--neutral)" : `var(--class-${index % N_COLOURS})`;
}

/** A class: always its name, so that colour is never the only clue. */
export function chip(label, status) {
  return h("span.chip", { "--colour": colour(label, status) }, h("span", String(label)));
}

/** The key that stands for a class, if any does: its position, unless the classes are digits. */
export function classKey(label, status) {
  const labels = labelsOf(status);
  const areDigits = labels.every((each) => /^\d$/.test(each));
  return areDigits ? String(label) : "1234567890"[labels.indexOf(label)];
}

export function classKeys(status, action) {
  const keyed = labelsOf(status).map((label) => [classKey(label, status), () => action(label)]);
  return Object.fromEntries(keyed.filter(([key]) => key));
}

export const kbd = (key) => key && h("kbd", { "aria-hidden": "true" }, key);

/** Whether the pool is so large that counts of predictions are estimated from a sample. */
export const isSampled = ({ n_sampled, n_rows }) => n_sampled < n_rows;

export function meter(share) {
  const part = h("div");
  part.style.width = `${100 * share}%`;
  return h("div.meter", part);
}

/** A menu of [value, text] pairs. Unlike an option's own value, these keep their type. */
export function select(name, options, chosen, onchange) {
  const element = h(
    "select",
    { "aria-label": name, onchange: () => onchange(options[element.selectedIndex][0]) },
    options.map(([value, text]) => h("option", { selected: value === chosen }, String(text))),
  );
  return element;
}

export const classOptions = (status) => labelsOf(status).map((label) => [label, label]);

export function heading(title, text, ...controls) {
  const words = h("div", h("h1", title), text && h("p.muted", text));
  return h("header.line.spread", words, h("div.line", controls));
}

export function empty(title, text, ...controls) {
  return h("div.card.stack.empty", h("h2", title), h("p.muted", text), h("div.line", controls));
}

export function conditions(rule, isExact = true) {
  const parts = rule.conditions.length ? rule.conditions : ["every row"];
  const joined = parts.map((text, i) => [i > 0 && h("small", "and"), h("b", text)]);
  return h("div.conditions", !isExact && h("small", "Roughly"), joined);
}

export function thumbnail(row) {
  return h("img.thumbnail", { src: `api/rows/${row}/image`, alt: `Row ${row}` });
}

/** A row's cells, with first those that a rule speaks of, and then any long text. */
export function ordered(cells, rule) {
  const cited = rule?.features ?? [];
  const rank = ([name, value]) =>
    cited.includes(name) ? cited.indexOf(name) : cited.length + !isLong(value);
  return cells.toSorted((a, b) => rank(a) - rank(b));
}

export const isLong = (value) => value.length > 40;

/** A row in a few lines. */
export function excerpt(row, status, rule) {
  if (status.images) return thumbnail(row.row);
  if (row.cells.length === 1) return h("p.excerpt", row.cells[0][1]);
  const named = ([name, value], i) => [i > 0 && " · ", h("span.muted", name), " ", value];
  return h("p.excerpt", ordered(row.cells, rule).map(named));
}

export function pager({ offset, limit, total }, go) {
  const step = (name, text, to, disabled) =>
    h("button", { "aria-label": name, disabled, onclick: () => go(to) }, text);
  const end = Math.min(offset + limit, total);
  return h(
    "div.line",
    h("small", `${number(offset + 1)}–${number(end)} of ${number(total)}`),
    step("Previous page", "‹", offset - limit, offset === 0),
    step("Next page", "›", end, end === total),
  );
}
