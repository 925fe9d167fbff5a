// What the person can press at each point of a conversation.

import { button, h } from "../shared/dom.js";
import { card } from "./cards.js";
import { options } from "./options.js";

const BY_ACTION = { ask, choose: options, tighten: options, recommend };

export function controls(conversation) {
  const { turn, welcome } = conversation;
  if (!turn) return welcome && conversation.canStart && starters(welcome, conversation);
  return turn.action
    ? BY_ACTION[turn.action.type](turn.action, conversation)
    : ending(conversation);
}

function starters({ starters }, conversation) {
  const chips = starters.map(({ id, label }) =>
    button("chip", () => conversation.start({ attributes: [id] }, label), label),
  );
  const open = "Just ask me questions";
  return [
    h("div", { class: "row" }, chips),
    h(
      "div",
      { class: "row" },
      button("primary", () => conversation.start({}, open), open),
    ),
  ];
}

function ask(_action, conversation) {
  const answer = (kind, type, label) => button(kind, () => conversation.reply({ type }), label);
  const answers = [
    answer("wide", "yes", "Yes"),
    answer("wide", "no", "No"),
    answer("quiet", "skip", "Skip"),
  ];
  return h("div", { class: "row" }, answers);
}

function recommend({ items }, conversation) {
  const cards = items.map((item) =>
    card(item, conversation.refused, () =>
      conversation.reply({ type: "accept", item_id: item.id }),
    ),
  );
  const label = ["Keep looking", "Not this one"][items.length] ?? "None of these";
  return [
    h("ul", { class: "cards" }, cards),
    h(
      "div",
      { class: "row answers" },
      button("", () => conversation.reply({ type: "reject" }), label),
    ),
  ];
}

function ending(conversation) {
  const { accepted } = conversation.turn;
  return [
    accepted && h("ul", { class: "cards accepted" }, card(accepted, conversation.refused)),
    h(
      "div",
      { class: "row" },
      conversation.canRestart && button("primary", () => conversation.restart(), "Start again"),
      conversation.canUndo &&
        button("", () => conversation.reply({ type: "undo" }), "Go back a step"),
    ),
  ];
}
