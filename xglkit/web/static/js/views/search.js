// Searching and filtering the pool.

import { get } from "../api.js";
import { dialog, footer } from "../dialog.js";
import { fill, h } from "../dom.js";
import { heading, select } from "../parts.js";
import { labelRule } from "./region.js";
import { listing, rowList } from "./rows.js";

const TYPING_PAUSE = 200;
const OPERATORS = {
  number: [
    [">", "is above"],
    ["<=", "is at most"],
    ["is", "is"],
  ],
  date: [
    [">", "is after"],
    ["<=", "is on or before"],
  ],
  category: [
    ["is", "is"],
    ["is not", "is not"],
  ],
};

// Kept for when the person comes back from a row.
const kept = listing({ search: "", show: "all" });
const { filter } = kept;
const conditions = new Set();

export async function searchView() {
  const columns = (await get("columns")).columns.filter(({ kind }) => kind in OPERATORS);
  const chips = h("div.line");
  let timer;
  const input = h("input", {
    type: "search",
    value: filter.search,
    placeholder: "Words, values or an id",
    "aria-label": "Search",
    maxlength: 200,
    oninput: () => {
      filter.search = input.value;
      clearTimeout(timer);
      timer = setTimeout(() => list.load(0), TYPING_PAUSE);
    },
    onkeydown: ({ key }) => key === "Enter" && setTimeout(list.keys.j),
  });

  function drawConditions() {
    const texts = [...conditions].map(
      ({ feature, operator, value }) => `${feature} ${operator} ${value}`,
    );
    const record = { type: "Rule", conditions: [...conditions] };
    const rule = { conditions: texts, text: texts.join(" and ") };
    const chip = (condition, i) =>
      h(
        "button",
        { title: "Remove this filter", onclick: () => change(() => conditions.delete(condition)) },
        texts[i],
        " ✕",
      );
    const label = h("button.quiet", { onclick: () => labelRule(rule, record) }, "Label this rule…");
    filter.rule = conditions.size ? JSON.stringify(record) : null;
    fill(chips, [...conditions].map(chip), label).hidden = !conditions.size;
  }

  function change(edit) {
    edit();
    drawConditions();
    return list.load(0);
  }

  async function addCondition() {
    const condition = await askCondition(columns);
    if (condition) await change(() => conditions.add(condition));
  }

  drawConditions();
  const add = columns.length > 0 && h("button", { onclick: addCondition }, "Filter by column");
  const list = await rowList(kept, { controls: [input, add] });
  const text = "Find a case that you know exists, and label it.";
  const element = h("div.stack", heading("Search", text, chips), list.element);
  return {
    element,
    focus: input,
    reload: list.load,
    keys: Object.assign(list.keys, { "/": () => input.select() }),
  };
}

function askCondition(columns) {
  return dialog("Filter by column", (close) => {
    const rest = h("div.line");
    let read;
    function choose({ name, kind, levels }) {
      let [[operator]] = OPERATORS[kind];
      const value =
        kind === "category"
          ? h(
              "select",
              { "aria-label": "Value", required: true },
              levels.map((level) => h("option", { value: level }, level)),
            )
          : h("input", { "aria-label": "Value", required: true, type: kind, step: "any" });
      read = () => ({
        type: "Condition",
        feature: name,
        operator,
        value: kind === "number" ? value.valueAsNumber : value.value,
      });
      fill(
        rest,
        select("Test", OPERATORS[kind], operator, (chosen) => (operator = chosen)),
        value,
      );
    }
    choose(columns[0]);
    const onsubmit = (event) => {
      event.preventDefault();
      close(read());
    };
    const column = select(
      "Column",
      columns.map((each) => [each, each.name]),
      columns[0],
      choose,
    );
    return h(
      "form.stack",
      { onsubmit },
      h("div.line", column, rest),
      footer(close, h("button.primary", "Filter")),
    );
  });
}
