// The panel that shows the system's thinking.

import { bar, fill, h, unseen } from "../shared/dom.js";
import { counted, number, percent } from "../shared/words.js";
import { matchTags, missTags } from "./cards.js";

export class Thinking {
  element = h("section", {
    class: "thinking",
    id: "thinking",
    "aria-label": "Thinking",
    tabindex: 0,
  });
  #turn;

  /** Fetches nothing while the panel is hidden. */
  async show(conversation) {
    const { turn } = conversation;
    if (this.element.hidden || turn === this.#turn) return;
    this.#turn = turn;
    let content = muted(
      "Once you start, this shows what is still in play and why each question is asked.",
    );
    if (turn?.action) {
      content = await conversation.insight().then(
        (insight) => describe(insight, turn),
        () => muted("The thinking is not available just now."),
      );
    } else if (turn) {
      content = muted("The conversation has ended.");
    }
    if (turn === this.#turn) fill(this.element, content);
  }
}

function describe({ in_play: inPlay, total, likeliest, reason, wanted, refused }, turn) {
  const heard = [...matchTags(wanted), ...missTags(refused, unseen(" (unwanted)"))];
  return [
    part(
      "Still in play",
      h("p", {}, h("strong", { class: "big" }, number(inPlay)), ` of ${counted(total, "item")}`),
      bar(inPlay / Math.max(total, 1)),
    ),
    part(
      turn.action.type === "recommend" ? "Why this list" : "Why this question",
      h("p", {}, reason),
      muted(`${counted(turn.turns_left, "turn")} left after this one.`),
    ),
    likeliest.length > 0 && part("Likeliest", h("ol", { class: "guesses" }, likeliest.map(guess))),
    heard.length > 0 && part("Heard so far", h("ul", { class: "tags" }, heard)),
  ];
}

function guess({ name, probability }) {
  const chance = probability < 0.001 ? "<0.1%" : percent(probability, probability < 0.1 ? 1 : 0);
  return h(
    "li",
    {},
    h("span", { dir: "auto" }, name),
    h("span", { class: "muted" }, chance),
    bar(probability),
  );
}

function part(title, ...content) {
  return h("div", { class: "part" }, h("h2", {}, title), content);
}

function muted(text) {
  return h("p", { class: "muted" }, text);
}
