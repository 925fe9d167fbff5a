// Numbers, attributes and replies, as people read them.

import { h } from "./dom.js";

const PLAIN_REPLIES = {
  yes: "Yes",
  no: "No",
  skip: "Skip",
  reject: "None of these",
  undo: "Undo",
  quit: "Stop",
};

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

export const spoken = (facet) => facet.replaceAll("_", " ");

/** The facet and the value in an attribute's id. */
function parts(id) {
  const colon = id.indexOf(":");
  return [spoken(id.slice(0, colon)), id.slice(colon + 1)];
}

/** Pairs of a facet and its values among `ids`, as one text. */
function byFacet(ids) {
  const facets = new Map();
  for (const [facet, value] of ids.map(parts)) {
    facets.set(facet, [...(facets.get(facet) ?? []), value]);
  }
  return [...facets].map(([facet, values]) => [facet, values.join(", ")]);
}

/** One element per facet. The facet always stands beside its values, since "Good" says little. */
export function attributeNames(ids) {
  return byFacet(ids).map(([facet, values]) =>
    h("span", {}, h("span", { class: "facet" }, `${facet}: `), values),
  );
}

function attributeList(ids) {
  return byFacet(ids)
    .map((pair) => pair.join(": "))
    .join(" · ");
}

/** The options that an action offers, in groups by facet. */
export function optionGroups(action) {
  return { choose: [action], tighten: action.facets }[action.type] ?? [];
}

/** A reply to an action, as the person would have said it. */
export function replyText(reply, action) {
  switch (reply.type) {
    case "text":
      return reply.text;
    case "accept":
      return action.items.find((item) => item.id === reply.item_id)?.name ?? reply.item_id;
    case "choose": {
      if (!reply.attributes.length) return PLAIN_REPLIES.reject;
      if (action.type === "tighten") return attributeList(reply.attributes);
      return reply.attributes.map((id) => parts(id)[1]).join(", ");
    }
    case "tell":
      return wishes(
        [
          ["", reply.want],
          ["Not ", reply.avoid],
          ["Never mind ", reply.forget],
        ],
        reply.ranges,
      );
    default:
      return PLAIN_REPLIES[reply.type];
  }
}

/** What a conversation was opened with; empty if with nothing. */
export function openingText(opening) {
  const stated = wishes(
    [
      ["", opening.attributes],
      ["Only ", opening.require],
      ["Never ", opening.exclude],
    ],
    opening.ranges,
  );
  return [opening.text, stated].filter(Boolean).join(" · ");
}

function wishes(lists, ranges = {}) {
  const named = lists
    .filter(([, ids]) => ids?.length)
    .map(([lead, ids]) => lead + attributeList(ids));
  const bounded = Object.entries(ranges).map(([column, { min, max }]) => {
    const limits = [
      ["from", min],
      ["up to", max],
    ].filter(([, limit]) => Number.isFinite(limit));
    return `${spoken(column)}: ${limits.flat().join(" ") || "any"}`;
  });
  return [...named, ...bounded].join(" · ");
}
