// Starting the workbench.

import { undoLast } from "./answers.js";
import { addClass } from "./classes.js";
import { stayInTouch } from "./connection.js";
import { byId, fill, h } from "./dom.js";
import { listenForKeys, showShortcuts } from "./keys.js";
import { empty } from "./parts.js";
import { PLACES } from "./places.js";
import { go, reload, show, viewKeys } from "./router.js";
import { applyTheme, showSidebar } from "./sidebar.js";
import { on, refreshStatus, store } from "./store.js";
import { followSuggestions, suggested } from "./suggestion.js";
import { closeToast, showError } from "./toast.js";
import { setUp } from "./views/setup.js";

const KEYS = {
  ...Object.fromEntries(Object.entries(PLACES).map(([name, { key }]) => [key, () => go(name)])),
  g: () => go(suggested()),
  u: undoLast,
  "+": addClass,
  "?": showShortcuts,
  Escape: closeToast,
};

async function start() {
  await refreshStatus();
  if (!store.status.started) {
    await setUp(byId("view"));
    await refreshStatus();
  }
  document.title = `${store.status.name} · xglkit`;
  fill(byId("view"), h("p.muted", "Loading…"));
  showSidebar();
  await stayInTouch();
  await followSuggestions().catch(showError);
  if (!location.hash) history.replaceState(null, "", `#${suggested()}`);
  addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
  on("reload", reload);
  on("restart", reload);
  listenForKeys(() => ({ ...KEYS, ...viewKeys() }));
  await show();
}

applyTheme();
addEventListener("unhandledrejection", ({ reason }) => showError(reason));
start().catch((error) => fill(byId("view"), empty("The workbench cannot start", error.message)));
