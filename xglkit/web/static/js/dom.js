// Building elements. Strings always become text nodes, so data is never read as HTML.

/** Make an element from "tag.class.class", optional attributes, and children. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name === "class") element.classList.add(...value.filter(Boolean));
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and null and false are left out. */
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) content.append(child);
  }
  element.replaceChildren(content);
  return element;
}

/** Move the focus a step forward or back among some elements. */
export function moveFocus(elements, step) {
  const all = [...elements];
  const at = all.findIndex((element) => element.contains(document.activeElement));
  all[at < 0 ? 0 : at + step]?.focus();
}

export const byId = (id) => document.getElementById(id);
