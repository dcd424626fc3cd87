// What an answer does to the model's predictions.

import { h } from "./dom.js";
import { count, percent } from "./format.js";
import { chip, excerpt, isSampled } from "./parts.js";
import { store } from "./store.js";

const MOST_MOVES = 6;

export function changeSummary({ has_model, n_changed, share }, verb = "changed") {
  if (!has_model) return "A model needs examples of two classes.";
  if (share === null) return "This gives the first model.";
  const [none, about] = isSampled(store.status) ? ["No sampled", "About "] : ["No", ""];
  if (!n_changed) return `${none} prediction ${verb}.`;
  return `${about}${count(n_changed, "prediction")} ${verb} (${percent(share)} of all rows).`;
}

/** Where an answer pulls against earlier ones. */
export const clashes = ({ contradictions }) => contradictions.map((text) => h("span.clash", text));

export function changeDetails({ moves, examples }, status) {
  const move = (from, to) => h("span.line", chip(from, status), "→", chip(to, status));
  const total = (each) => h("div.line.spread", move(each.from, each.to), count(each.n_rows, "row"));
  const example = (row) => h("div.example", excerpt(row, status), move(row.prediction, row.after));
  return (
    moves.length > 0 && [
      h("div.stack.tight", moves.slice(0, MOST_MOVES).map(total)),
      h("div.stack.tight", h("small", "For example"), examples.map(example)),
    ]
  );
}
