// Showing the view that the address names, as in #case/12.
//
// A view is an async function of the part after the slash. It returns {element, keys}, and
// optionally `reload`, to fetch its content again in place, and `focus`, the element to start at.

import { byId, fill, h } from "./dom.js";
import { empty } from "./parts.js";
import { place } from "./places.js";
import { signal } from "./store.js";
import { caseView } from "./views/case.js";
import { debugView } from "./views/debug.js";
import { exportView } from "./views/export.js";
import { historyView } from "./views/history.js";
import { overviewView } from "./views/overview.js";
import { pageView } from "./views/page.js";
import { qualityView } from "./views/quality.js";
import { regionView } from "./views/region.js";
import { searchView } from "./views/search.js";

const VIEWS = {
  page: pageView,
  case: caseView,
  overview: overviewView,
  debug: debugView,
  search: searchView,
  quality: qualityView,
  history: historyView,
  export: exportView,
};

let current = {};
let latestRequest = 0;

export const viewKeys = () => current.keys;

export function go(name) {
  if (location.hash === `#${name}`) show();
  else location.hash = name;
}

export const reload = () => (current.reload ?? show)();

export async function show() {
  const [name, argument] = location.hash.slice(1).split("/");
  const [main, request] = [byId("view"), ++latestRequest];
  // The old view must not take answers while the new one loads.
  current = {};
  Object.assign(main, { inert: true, ariaBusy: "true" });
  signal("place");
  const view = await (name === "region" ? regionView : VIEWS[place()])(argument).catch(failure);
  if (request !== latestRequest) return;
  current = view;
  Object.assign(fill(main, view.element), { inert: false, ariaBusy: "false" });
  (view.focus ?? main).focus({ preventScroll: true });
}

function failure(error) {
  const retry = h("button.primary", { onclick: show }, "Try again");
  return { element: empty("This view cannot be shown", error.message, retry) };
}
