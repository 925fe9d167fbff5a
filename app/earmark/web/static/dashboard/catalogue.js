// The catalogue check: groups of items that no question can tell apart.

import { h } from "../shared/dom.js";
import { attributeNames, counted, number, percent } from "../shared/words.js";
import { panel, tiles } from "./parts.js";
import { changed } from "./place.js";

const MOST_UNFOLDED = 30;

export async function catalogue(get, { model, offset }) {
  const check = await get("catalogue", { model, offset });
  const end = check.offset + check.groups.length;
  const page = (to, label) => h("a", { href: changed({ offset: to }) }, label);
  return [
    tiles([
      ["Visible items", number(check.items), `${number(check.bare)} without any attribute`],
      [
        "Items with a twin",
        number(check.twins),
        `${percent(check.twins / Math.max(check.items, 1), 1)} of the visible items`,
      ],
      ["Groups of twins", number(check.total), "Items with the very same attributes"],
      [
        "Larger than a list",
        number(check.oversized),
        `Groups of more than ${check.list_length} items`,
      ],
    ]),
    check.total === 0
      ? panel("Every item can be told apart", "No two visible items have the same attributes.")
      : panel(
          "Groups that no question can tell apart",
          "Only lists can separate these items, and a large group takes several. Give them a value or a column in which they differ.",
          h("ol", { class: "groups" }, check.groups.map(group)),
          h(
            "div",
            { class: "row pages" },
            h(
              "span",
              { class: "muted" },
              `${number(check.offset + 1)} to ${number(end)} of ${number(check.total)}`,
            ),
            check.offset > 0 && page(Math.max(check.offset - check.limit, 0), "Larger groups"),
            end < check.total && page(end, "Smaller groups"),
          ),
        ),
  ];
}

function group({ size, attributes, items }) {
  const shared = attributes.length
    ? attributeNames(attributes).map((name) => h("li", {}, name))
    : h("li", { class: "miss" }, "no attributes");
  const names = items.map(({ id, name }) =>
    h("li", {}, h("bdi", {}, name), " ", h("code", {}, id)),
  );
  const more =
    size > items.length && h("li", { class: "muted" }, `and ${number(size - items.length)} more`);
  const list = h("ul", { class: "names" }, names, more);
  return h(
    "li",
    {},
    h("h3", {}, counted(size, "item")),
    h(
      "div",
      {},
      h("ul", { class: "tags" }, shared),
      size > MOST_UNFOLDED ? h("details", {}, h("summary", {}, "Show the items"), list) : list,
    ),
  );
}
