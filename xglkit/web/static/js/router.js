// Showing the view that the address names, as in #case/12.
//
// A view is an async function of the part after the slash. It returns {element, keys}, and
// optionally `reload`, to fetch its content again in place, and `focus`, the element to start at.

import { byId, fill, h } from "./dom.js";
import { empty } from "./parts.js";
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

export const PLACES = {
  page: { title: "One page", key: "t", view: pageView },
  case: { title: "One case", key: "c", view: caseView },
  overview: { title: "Model overview", key: "o", view: overviewView },
  debug: { title: "Debug", key: "b", view: debugView },
  search: { title: "Search", key: "/", view: searchView },
  quality: { title: "Quality", key: "q", view: qualityView },
  history: { title: "History", key: "h", view: historyView },
  export: { title: "Export", key: "e", view: exportView },
};

let current = {};
let latestRequest = 0;

export const viewKeys = () => current.keys;

/** The entry of PLACES that the address lies in. */
export function place() {
  const [name] = location.hash.slice(1).split("/");
  return name === "region" ? "overview" : Object.hasOwn(PLACES, name) ? name : "case";
}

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
  const view = await (name === "region" ? regionView : PLACES[place()].view)(argument).catch(
    failure,
  );
  if (request !== latestRequest) return;
  current = view;
  Object.assign(fill(main, view.element), { inert: false, ariaBusy: "false" });
  (view.focus ?? main).focus({ preventScroll: true });
}

function failure(error) {
  const retry = h("button.primary", { onclick: show }, "Try again");
  return { element: empty("This view cannot be shown", error.message, retry) };
}
