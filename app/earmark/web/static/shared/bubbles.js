// The lines of a conversation, for the chat's log and the dashboard's transcripts.

import { h, unseen } from "./dom.js";
import { replyText } from "./words.js";

/**
 * Lines of `{speaker, text, aside}` from the opening's words, the answered turns and the last turn.
 * `aside(action)` says what an action showed.
 */
export function linesOf(opening, history, last, aside) {
  return [
    ...(opening ? [{ speaker: "person", text: opening }] : []),
    ...history.flatMap(({ message, action, reply }) => [
      { speaker: "system", text: message, aside: action && aside(action) },
      { speaker: "person", text: replyText(reply, action) },
    ]),
    { speaker: "system", text: last.message },
  ];
}

/** `names` maps each speaker to what a screen reader calls them. */
export function bubble({ speaker, text }, names) {
  return h(
    "div",
    { class: `bubble ${speaker}` },
    unseen(`${names[speaker]}: `),
    h("p", { dir: "auto" }, text),
  );
}

/** Adds a line's small print to its bubble, once. */
export function annotate(element, aside) {
  if (aside && !element.querySelector(".aside")) {
    element.append(h("p", { class: "aside", dir: "auto", "aria-live": "off" }, aside));
  }
  return element;
}
