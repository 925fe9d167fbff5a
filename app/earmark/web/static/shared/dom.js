// Building elements. Strings only ever become text nodes and attribute values, never markup.

const SVG = "http://www.w3.org/2000/svg";

const ICONS = {
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  link: "M8 16l9-9M9 7h8v8",
  mark: "M6.5 3.5H14l5 5V19a1.5 1.5 0 0 1-1.5 1.5h-11A1.5 1.5 0 0 1 5 19V5a1.5 1.5 0 0 1 1.5-1.5M13.5 3.5V9H19",
  restart: "M19.5 12a7.5 7.5 0 1 1-2.4-5.5M18 3v4.5h-4.5",
  send: "M12 19V5M6 11l6-6 6 6",
  thinking: "M5 19v-6M12 19V5M19 19V9",
  undo: "M9 14L4 9l5-5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
};

/** Children may be nested in arrays; null, undefined and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** An HTML element. A function under `onclick` and the like becomes a listener. */
export function h(tag, attributes = {}, ...children) {
  return fill(equip(document.createElement(tag), attributes), children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(equip(document.createElementNS(SVG, tag), attributes), children);
}

export function icon(name) {
  const frame = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", frame, svg("path", { d: ICONS[name] }));
}

export function button(kind, onclick, ...children) {
  return h("button", { type: "button", class: kind, onclick }, children);
}

/** Words for screen readers alone. */
export function unseen(text) {
  return h("span", { class: "unseen" }, text);
}

/** A decorative bar, filled to a share from 0 to 1. */
export function bar(share) {
  const filled = h("span");
  filled.style.width = `${100 * share}%`;
  return h("span", { class: "bar", "aria-hidden": "true" }, filled);
}

function equip(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
