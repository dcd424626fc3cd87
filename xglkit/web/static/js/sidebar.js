// Navigation, progress, the classes, and who is answering.

import { author } from "./answers.js";
import { get } from "./api.js";
import { addClass, renameClass } from "./classes.js";
import { byId, fill, h } from "./dom.js";
import { count, number, percent } from "./format.js";
import { showShortcuts } from "./keys.js";
import { chip, kbd, meter } from "./parts.js";
import { PLACES, place } from "./places.js";
import { storage } from "./storage.js";
import { on, store } from "./store.js";
import { range } from "./views/quality.js";

export function showSidebar() {
  const [nav, progress, classes] = [h("nav"), h("div.stack.tight"), h("div.stack.tight.classes")];
  const draw = () => {
    fill(nav, Object.entries(PLACES).map(link));
    fill(progress, progressOf(store.status));
    fill(classes, classesOf(store.status));
  };
  const quality = h("div.stack.tight");
  const drawQuality = async () => {
    const { has_model } = store.status;
    fill(quality, has_model && qualityOf(await get("quality"))).hidden = !has_model;
  };
  const name = h("div", h("b", "xglkit"), h("small", store.status.name));
  const brand = h("div.brand", h("img", { src: "icon.svg", alt: "" }), name);
  fill(byId("sidebar"), brand, nav, progress, quality, classes, settings()).hidden = false;
  on("status", draw);
  on("place", draw);
  on("status", drawQuality);
  draw();
  drawQuality();
}

export function applyTheme() {
  document.documentElement.dataset.theme = storage.theme ?? "";
}

function link([name, { title, key }]) {
  const n = name === "history" ? store.status.n_conflicts : 0;
  const badge = n > 0 && h("span.badge", `${number(n)} disputed`);
  return h(
    "a",
    { href: `#${name}`, "aria-current": name === place() && "page" },
    title,
    badge,
    kbd(key),
  );
}

function progressOf({ n_labelled, n_rows, saved }) {
  return [
    h("p", h("b", number(n_labelled)), ` of ${count(n_rows, "row")} labelled`),
    meter(n_labelled / n_rows),
    !saved && h("p.note", "This session has no file. Export before you stop."),
  ];
}

function qualityOf({ estimate, advice }) {
  const accuracy = estimate?.accuracy;
  const audit = h("a", { href: "#quality" }, "Audit it");
  return [
    accuracy
      ? h("p", "Accuracy ", h("b", percent(accuracy[0])), " ", h("small", range(accuracy)))
      : h("p", "Accuracy unknown. ", store.status.n_unlabelled > 0 && audit),
    advice && h("p.note", { title: advice }, "More teaching is hardly paying off."),
  ];
}

function classesOf(status) {
  const entry = ({ label, n_labelled, n_predicted }) => {
    const share = status.has_model && ` · ${percent(n_predicted / status.n_rows)}`;
    const attributes = { title: `Rename ${label}`, onclick: () => renameClass(label) };
    return h(
      "button.quiet",
      attributes,
      chip(label, status),
      h("small", number(n_labelled), share),
    );
  };
  const legend = status.has_model ? "labelled · predicted" : "labelled";
  return [
    h("div.line.spread.heading", h("small", h("b", "Classes")), h("small", legend)),
    status.classes.map(entry),
    h("button.quiet", { onclick: addClass }, h("span.muted", "Add a class"), kbd("+")),
    status.ignored.length > 0 && h("small", h("b", "Never used: "), status.ignored.join(", ")),
  ];
}

function settings() {
  const name = h("input", {
    value: author(),
    placeholder: "Your name (optional)",
    "aria-label": "Your name",
    maxlength: 200,
    oninput: () => (storage.author = name.value.trim()),
  });
  const theme = h("button.quiet", { onclick: switchTheme }, "Light / dark");
  const help = h("button.quiet", { onclick: showShortcuts }, "Keys", kbd("?"));
  return h("footer.stack.tight", name, h("div.line.spread", theme, help));
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  storage.theme = (storage.theme ?? system) === "dark" ? "light" : "dark";
  applyTheme();
}
