// The message at the foot of the page.

import { byId, fill, h } from "./dom.js";

const LINGER = 8000;
let timer;

export const closeToast = () => fill(byId("toast"));

/** Show a message until the next one, or until it is closed. */
export function toast(message, ...buttons) {
  const close = h("button.quiet", { onclick: closeToast, "aria-label": "Dismiss" }, "✕");
  clearTimeout(timer);
  fill(byId("toast"), h("p", message), buttons, close);
}

/** Show a message that goes by itself, unless the person is on it. */
export function briefToast(...content) {
  toast(...content);
  timer = setTimeout(() => byId("toast").matches(":hover, :focus-within") || closeToast(), LINGER);
}

export function showError(error) {
  toast(h("span.error", { role: "alert" }, error.message));
}
