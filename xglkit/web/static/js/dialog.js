// Modal dialogs. The browser traps the focus in them, and gives it back afterwards.

import { h } from "./dom.js";

/** Show what `build(close)` returns. Resolves to the value given to `close`, or undefined. */
export function dialog(title, build) {
  return new Promise((resolve) => {
    const close = (value) => {
      element.close();
      element.remove();
      resolve(value);
    };
    const body = h("div.stack", h("h2", title), build(close));
    const element = h("dialog", { "aria-label": title, onclose: () => close() }, body);
    document.body.append(element);
    element.showModal();
  });
}

export function footer(close, primary, dismiss = "Cancel") {
  return h(
    "footer.line",
    h("button", { type: "button", onclick: () => close() }, dismiss),
    primary,
  );
}

/** Ask for one line of text. `check` returns what is wrong with it, if anything. */
export function prompt({ title, hint, value = "", action, check }) {
  return dialog(title, (close) => {
    const input = h("input", { value, required: true, maxlength: 200, "aria-label": title });
    const fault = h("p.error", { role: "alert" });
    const onsubmit = (event) => {
      event.preventDefault();
      fault.textContent = check(input.value.trim()) ?? "";
      if (!fault.textContent) close(input.value.trim());
    };
    queueMicrotask(() => input.select());
    const buttons = footer(close, h("button.primary", action));
    return h("form.stack", { onsubmit }, input, h("small", hint), fault, buttons);
  });
}
