// Every answer in force, each of which can be undone, and the rows on which people disagree.

import { undo } from "../answers.js";
import { get } from "../api.js";
import { fill, h, moveFocus } from "../dom.js";
import { count, percent } from "../format.js";
import { chip, empty, excerpt, heading, pager } from "../parts.js";
import { store } from "../store.js";

const LIMIT = 20;
const ITEMS_SHOWN = 4;

export async function historyView() {
  const policy =
    "Each person's latest label is one vote. The majority wins, and the latest label breaks a tie.";
  const disputes = h("div", h("h2", "Disagreements"), h("p.muted", policy));
  const nothing = empty(
    "No answers yet",
    "Every answer that you give is listed here, and can be undone.",
  );
  const sections = await Promise.all([
    section("contradictions", "contradictions", contradiction, h("h2", "Conflicts"), null),
    section("conflicts", "rows", conflict, disputes, null),
    section("turns", "turns", turn, h("h2", "Answers"), nothing),
  ]);
  const text = "Undo any answer, however old. The model is refitted as if it had never been given.";
  const element = h(
    "div.stack.narrow",
    heading("History", text),
    sections.map((each) => each.element),
  );
  const step = (by) => () => moveFocus(element.querySelectorAll(".entries > li > :last-child"), by);
  return {
    element,
    reload: () => sections.map((each) => each.load()),
    keys: { j: step(1), k: step(-1) },
  };
}

async function section(path, field, entry, title, whenEmpty) {
  const element = h("section.stack");
  let shownFrom = 0;
  async function load(offset = shownFrom) {
    const { total, [field]: items } = await get(path, { offset, limit: LIMIT });
    if (!items.length && offset > 0) return load(offset - LIMIT);
    shownFrom = offset;
    const head = h(
      "div.line.spread",
      title,
      total > LIMIT && pager({ offset, limit: LIMIT, total }, load),
    );
    fill(element, total ? [head, h("ol.card.flush.entries", items.map(entry))] : whenEmpty);
    element.hidden = !element.firstChild;
  }
  await load();
  return { element, load };
}

function turn({ id, author, change, n_items, feedback }) {
  const more = n_items > ITEMS_SHOWN && `; and ${n_items - ITEMS_SHOWN} more`;
  const facts = [
    author,
    n_items > 1 && count(n_items, "item"),
    change > 0 && `changed ${percent(change)} of predictions`,
  ];
  const text = feedback
    .slice(0, ITEMS_SHOWN)
    .map((item) => item.text)
    .join("; ");
  return h(
    "li",
    h("div", h("p", text, more), h("small", facts.filter(Boolean).join(" · "))),
    h("button", { onclick: () => undo(id), "aria-label": `Undo: ${text}` }, "Undo"),
  );
}

function conflict(row) {
  const { status } = store;
  const vote = ([author, label]) =>
    h("span.line", h("span.muted", `${author ?? "No name"}:`), chip(label, status));
  return h(
    "li",
    h(
      "div.stack.tight",
      excerpt(row, status),
      h("div.line", row.votes.map(vote), h("span.badge", `Settled as ${row.label}`)),
    ),
    h("a.button", { href: `#case/${row.row}` }, `Open row ${row.row}`),
  );
}

function contradiction({ sides, outcome }) {
  const takeBack = ({ text, turn }) =>
    turn && h("button", { onclick: () => undo(turn), "aria-label": `Undo: ${text}` }, "Undo");
  const side = (each) => h("div.line.spread", h("p", each.text), takeBack(each));
  return h("li", h("div.stack.tight.sides", sides.map(side), h("small", outcome)));
}
