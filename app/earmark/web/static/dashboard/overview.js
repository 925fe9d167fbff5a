// Whether it works: outcomes, turns, exits, skipped questions, unread text and A/B arms.

import { bar, h } from "../shared/dom.js";
import { attributeNames, number, percent, spoken } from "../shared/words.js";
import { columnChart, lineChart } from "./charts.js";
import { OUTCOMES, panel, table, tiles, transcriptLink } from "./parts.js";
import { changed } from "./place.js";

const share = (value) => percent(value, 1);
const decimal = (value) => value.toFixed(2);
const signed = (text) => (text.startsWith("-") ? text.replace("-", "−") : `+${text}`);

export async function overview(get, { days, model }) {
  const report = await get("overview", { days, model });
  if (!report.conversations) {
    return panel(
      "No conversations in this period",
      "Sessions with learn set to false, such as those of earmark load, are left out.",
      h("p", {}, h("a", { href: "./" }, "Open the chat page")),
    );
  }
  return [
    headlines(report),
    report.arms.length > 1 && arms(report.arms),
    h(
      "div",
      { class: "panels" },
      successes(report),
      leaving(report),
      outcomes(report),
      skips(report.skips),
      unread(report),
    ),
  ];
}

function headlines({ conversations, finished, success, turns, left_by_turn: left }) {
  const gone = left.reduce((sum, count) => sum + count, 0);
  const interval = (figure, format) =>
    "low" in figure ? `95% interval: ${range(figure, format)}` : "Too few for an interval";
  return tiles([
    ["Conversations", number(conversations), `${number(finished)} finished`],
    [
      "Success",
      success ? share(success.value) : "–",
      success ? interval(success, share) : "None has finished yet",
    ],
    [
      "Turns to success",
      turns ? decimal(turns.value) : "–",
      turns ? interval(turns, decimal) : "No success yet",
    ],
    ["Left early", finished ? share(gone / finished) : "–", "Quit or abandoned"],
  ]);
}

function successes({ arms, won_by_turn: won, outcomes }) {
  const series = arms.map((arm) => ({ name: arm.model, values: arm.success_by_turn }));
  const none =
    !outcomes.accepted && h("p", { class: "empty" }, "No item was accepted in this period.");
  return [
    panel(
      "Success by turn",
      "The share of finished conversations that had ended with an accepted item.",
      none || lineChart("Success by turn", series),
    ),
    panel(
      "Turns to success",
      "Conversations by the turn at which an item was accepted.",
      none || columnChart("Turns to success", "Conversations", won),
    ),
  ];
}

function leaving({ left_by_turn: left, exits, idle_minutes: idle }) {
  const rows = exits.map((exit) => [exitName(exit), number(exit.people)]);
  return [
    panel(
      "When people leave",
      `Conversations by the turn at which the person quit, or gave no reply for ${idle} minutes.`,
      exits.length
        ? columnChart("When people leave", "Conversations", left)
        : h("p", { class: "empty" }, "Nobody left in this period."),
    ),
    panel(
      "Where people leave",
      "What was in front of them.",
      table("Where people leave", ["Step", "People"], rows),
    ),
  ];
}

function exitName({ action, subject }) {
  if (action === "ask") return attributeNames([subject]);
  if (action === "choose") return spoken(subject);
  return h("em", {}, action === "recommend" ? "A list of items" : "Narrowing down");
}

function outcomes({ outcomes, conversations }) {
  const rows = Object.entries(OUTCOMES).map(([outcome, label]) => {
    const count = outcomes[outcome] ?? 0;
    const link = h("a", { href: changed({ view: "conversations", outcome }) }, label);
    return [link, bar(count / conversations), number(count), share(count / conversations)];
  });
  return panel(
    "Outcomes",
    "Exhausted means out of turns or items. The other rates on this page leave out active conversations.",
    table("Outcomes", ["Outcome", h("span", { class: "unseen" }, "Bar"), "Count", "Share"], rows, {
      words: 2,
    }),
  );
}

function skips(questions) {
  const rows = questions.map(({ subject, skipped, replies }) => [
    subject.includes(":") ? attributeNames([subject]) : spoken(subject),
    number(skipped),
    number(replies),
    share(skipped / replies),
  ]);
  return panel(
    "Most-skipped questions",
    "Reword these in the phrasebook, or drop the column.",
    table("Most-skipped questions", ["Question", "Skips", "Replies", "Share"], rows),
  );
}

function unread({ unread: texts, latest_texts: latest }) {
  const rows = texts.map(({ text, times, key }) => [transcriptLink(key, text), number(times)]);
  return panel(
    "Text that was not understood",
    `The commonest among the latest ${number(latest)}: candidates for the phrasebook's synonyms. Each leads to a conversation.`,
    table("Text that was not understood", ["Words", "Times"], rows),
  );
}

function arms(list) {
  const points = (value) => signed((100 * value).toFixed(1));
  const gap = (arm, field, format) =>
    arm === list[0] ? "baseline" : estimate(arm[field], format, true);
  const rows = list.map((arm) => [
    arm.model,
    number(arm.finished),
    estimate(arm.success, share),
    gap(arm, "success_gap", points),
    estimate(arm.turns, decimal),
    gap(arm, "turns_gap", (value) => signed(decimal(value))),
  ]);
  return panel(
    "A/B arms",
    "With 95% intervals. A difference in bold has an interval that leaves out zero.",
    table(
      "A/B arms",
      [
        "Model",
        "Finished",
        "Success",
        "Difference, points",
        "Turns to success",
        "Difference, turns",
      ],
      rows,
    ),
  );
}

function estimate(figure, format, isGap = false) {
  if (!figure) return "–";
  const clear = isGap && (figure.low > 0 || figure.high < 0);
  const interval = "low" in figure && h("span", { class: "note" }, range(figure, format));
  return [h(clear ? "strong" : "span", {}, format(figure.value)), " ", interval];
}

function range({ low, high }, format) {
  return `${format(low)} to ${format(high)}`;
}
