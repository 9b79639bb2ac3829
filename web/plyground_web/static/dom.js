// Builds elements. A child that is a string becomes text, and never markup.

export const byId = (id) => document.getElementById(id);

export const readJson = (id) => JSON.parse(byId(id).textContent);

export const html = (tag, ...rest) => filled(document.createElement(tag), ...rest);

export const svg = (tag, ...rest) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

export const range = (length) => Array.from({ length }, (_, index) => index);

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text; // A screen reader would repeat unchanged text.
  element.hidden = !text;
}

/** Shows the groups of a board or a tree whose range, from `data-from` until just before `data-until`, holds a step. */
export function showStep(picture, step) {
  for (const group of picture.querySelectorAll("[data-from]")) {
    const { from, until = Infinity } = group.dataset;
    if (step >= Number(from) && step < Number(until)) group.removeAttribute("display");
    else group.setAttribute("display", "none");
  }
}

/** Replaces an element's children. If a button had the focus, the new button at the same index gets it. */
export function refill(element, children) {
  const focused = [...element.querySelectorAll("button")].indexOf(document.activeElement);
  element.replaceChildren(...children);
  element.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

/** An attribute whose name begins with "on" is a listener. */
function filled(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}
