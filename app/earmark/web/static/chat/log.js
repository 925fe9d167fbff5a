// The conversation so far. Lines are only appended, so a screen reader hears each one once.

import { annotate, bubble, linesOf } from "../shared/bubbles.js";
import { h } from "../shared/dom.js";

const NAMES = { system: "Assistant", person: "You" };

export class Log {
  element = h("div", { class: "bubbles", role: "log", "aria-label": "Conversation" });
  #lines = [];

  show({ welcome, turn, history, opener }) {
    const greeting =
      welcome && (opener || !turn) ? [{ speaker: "system", text: welcome.greeting }] : [];
    const lines = [...greeting, ...(turn ? linesOf(opener, history, turn, itemNames) : [])];
    const same = (line, at) => line.text === lines[at]?.text && line.speaker === lines[at].speaker;
    const differs = this.#lines.findIndex((line, at) => !same(line, at));
    const kept = differs < 0 ? this.#lines.length : differs;
    [...this.element.children].slice(kept).forEach((stale) => stale.remove());
    this.element.append(...lines.slice(kept).map((line) => bubble(line, NAMES)));
    lines.forEach((line, at) => annotate(this.element.children[at], line.aside));
    this.#lines = lines;
  }

  /** Where the latest exchange begins, in pixels from the top of the scrolling area. */
  get latest() {
    return [...this.element.children].slice(-2)[0]?.offsetTop ?? 0;
  }
}

function itemNames(action) {
  return action.items?.map((item) => item.name).join(" · ");
}
