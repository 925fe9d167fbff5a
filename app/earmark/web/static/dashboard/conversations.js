// The list of conversations, and one conversation's transcript.

import { annotate, bubble, linesOf } from "../shared/bubbles.js";
import { h } from "../shared/dom.js";
import { counted, number, openingText, optionGroups } from "../shared/words.js";
import { OUTCOMES, panel, select, table, transcriptLink } from "./parts.js";
import { changed, place } from "./place.js";

const NAMES = { system: "Earmark", person: "Person" };

export async function conversations(get, { key, days, model, outcome, before }) {
  if (key) return transcript(await get(`conversations/${encodeURIComponent(key)}`));
  const page = await get("conversations", { days, model, outcome, before });
  const rows = page.conversations.map((one) => [
    transcriptLink(one.key, time(one.created_at)),
    h("span", { class: `outcome ${one.outcome}` }, OUTCOMES[one.outcome]),
    one.model,
    number(one.actions),
  ]);
  return h(
    "section",
    { class: "panel" },
    h(
      "div",
      { class: "row" },
      select("outcome", "Outcome", [["", "Every outcome"], ...Object.entries(OUTCOMES)]),
    ),
    table("Conversations", ["Started", "Outcome", "Model", "Turns"], rows, { words: 3 }),
    h(
      "div",
      { class: "row pages" },
      before && h("a", { href: changed({}) }, "Newest"),
      page.next && h("a", { href: changed({ before: page.next }) }, "Older"),
    ),
  );
}

function transcript({ created_at: started, model, outcome, actions, opening, log }) {
  const history = log.slice(1).map(({ reply }, at) => ({ ...log[at].said, reply }));
  const last = log.at(-1).said;
  const lines = linesOf(openingText(opening), history, last, shown);
  lines.at(-1).aside = last.action && shown(last.action);
  const facts = [
    OUTCOMES[outcome],
    counted(actions, "turn"),
    `model ${model}`,
    opening.user_id && `user ${opening.user_id}`,
  ];
  return [
    h("p", {}, h("a", { href: changed({ before: place().before }) }, "Back to the list")),
    panel(
      time(started),
      facts.filter(Boolean).join(" · "),
      h(
        "div",
        { class: "bubbles" },
        lines.map((line) => annotate(bubble(line, NAMES), line.aside)),
      ),
    ),
  ];
}

function shown(action) {
  const values = optionGroups(action).flatMap((group) =>
    group.options.map((option) => option.value),
  );
  return (action.items?.map((item) => item.name) ?? values).join(" · ");
}

function time(seconds) {
  return new Date(1000 * seconds).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "medium",
  });
}
