// Pieces that the dashboard's views share.

import { h } from "../shared/dom.js";
import { changed, place } from "./place.js";

export const OUTCOMES = {
  accepted: "Accepted",
  quit: "Quit",
  abandoned: "Abandoned",
  exhausted: "Exhausted",
  active: "Active",
};

export function panel(title, note, ...content) {
  return h(
    "section",
    { class: "panel" },
    h("h2", {}, title),
    note && h("p", { class: "note" }, note),
    content,
  );
}

/** Headline figures, each `[label, value, note]`. */
export function tiles(figures) {
  return h(
    "dl",
    { class: "tiles" },
    figures.map(([label, value, note]) =>
      h(
        "div",
        { class: "panel" },
        h("dt", {}, label),
        h("dd", { class: "big" }, value),
        h("dd", { class: "note" }, note),
      ),
    ),
  );
}

/** The first `words` columns are aligned as text, the others as numbers. */
export function table(label, headings, rows, { words = 1, empty = "None in this period." } = {}) {
  if (!rows.length) return h("p", { class: "empty" }, empty);
  const line = (tag, cells) =>
    h(
      "tr",
      {},
      cells.map((cell, at) => h(tag, { class: at >= words && "figure" }, cell)),
    );
  return h(
    "div",
    { class: "table", role: "group", "aria-label": label, tabindex: 0 },
    h(
      "table",
      {},
      h("thead", {}, line("th", headings)),
      h(
        "tbody",
        {},
        rows.map((row) => line("td", row)),
      ),
    ),
  );
}

/** A filter on one field of the address. Choices are `[value, label]`. */
export function select(field, label, choices) {
  const onchange = (event) => (location.hash = changed({ [field]: event.target.value }));
  return h(
    "select",
    { id: field, "aria-label": label, onchange },
    choices.map(([value, text]) =>
      h("option", { value, selected: value === place()[field] }, text),
    ),
  );
}

export function transcriptLink(key, text) {
  return h(
    "a",
    { href: changed({ view: "conversations", before: place().before, key }), dir: "auto" },
    text,
  );
}
