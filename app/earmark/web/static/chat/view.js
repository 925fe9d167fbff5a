// The chat as a whole: header, log, controls, text box and the thinking panel.

import { button, fill, h, icon } from "../shared/dom.js";
import { recall, remember } from "../shared/memory.js";
import { controls } from "./controls.js";
import { Conversation } from "./conversation.js";
import { Log } from "./log.js";
import { Thinking } from "./thinking.js";

const LONGEST_TEXT = 1000;
const THINKING_SHOWN = "earmark thinking";

export class ChatView {
  #conversation;
  #settings;
  #log = new Log();
  #thinking = new Thinking();
  #title = h("span", {}, "Earmark");
  #controls = h("div", {
    class: "controls",
    role: "group",
    "aria-label": "Your answer",
    tabindex: -1,
  });
  #scroller = h(
    "div",
    { class: "scroller" },
    h("div", { class: "column" }, this.#log.element, this.#controls),
  );
  #notice = h("div", { role: "alert" });
  #footer = h("p", { class: "footer" });
  #box = h("input", {
    type: "text",
    dir: "auto",
    maxlength: LONGEST_TEXT,
    autocomplete: "off",
    enterkeyhint: "send",
    "aria-label": "Your message",
  });
  #send = h("button", { class: "primary square", "aria-label": "Send" }, icon("send"));
  #undo = tool("undo", "Undo", () => this.#conversation.reply({ type: "undo" }));
  #restart = tool("restart", "Start over", () => this.#conversation.restart());
  #toggle = tool("thinking", "Thinking", () => this.#showThinking(this.#thinking.element.hidden));
  #drawn = {};
  #typed = null;

  /**
   * Settings: `opening`, `session`, `title`, `thinking` (whether the panel is offered), `page` (true
   * when the chat is the whole page), and the callbacks `onend(turn)` and `onclose()`.
   */
  constructor(settings) {
    this.#settings = settings;
    this.#conversation = new Conversation({
      opening: settings.opening,
      handed: settings.session,
      changed: () => this.#draw(),
    });
    const close = settings.onclose && tool("close", "Close", settings.onclose);
    this.element = h(
      "div",
      { class: "chat" },
      h(
        "div",
        { class: "top" },
        h(settings.page ? "h1" : "p", { class: "brand" }, icon("mark"), this.#title),
        this.#undo,
        this.#restart,
        settings.thinking && this.#toggle,
        close,
      ),
      h(
        "div",
        { class: "middle" },
        h(
          "div",
          { class: "talk" },
          this.#scroller,
          h(
            "div",
            { class: "bottom column" },
            this.#notice,
            h("form", { onsubmit: (event) => this.#submit(event) }, this.#box, this.#send),
            this.#footer,
          ),
        ),
        this.#thinking.element,
      ),
    );
    this.#controls.addEventListener("click", dropSecondClick, { capture: true });
    this.#toggle.setAttribute("aria-controls", "thinking");
    this.#showThinking(Boolean(settings.thinking && recall(THINKING_SHOWN)));
    this.#conversation.load();
  }

  /** Brings the latest exchange and its controls into view, without moving the page around. */
  reveal(focus) {
    this.#scroller.scrollTop = this.#log.latest - 12;
    if (focus) this.#controls.focus({ preventScroll: true });
  }

  #submit(event) {
    event.preventDefault();
    const text = this.#box.value.trim();
    if (!text || this.#conversation.busy) return;
    this.#typed = text;
    if (this.#conversation.turn) this.#conversation.reply({ type: "text", text });
    else this.#conversation.start({ text }, text);
  }

  #showThinking(shown) {
    this.#thinking.element.hidden = !shown;
    this.#toggle.ariaExpanded = shown;
    if (this.#settings.thinking) remember(THINKING_SHOWN, shown);
    this.#thinking.show(this.#conversation).then(() => this.reveal(false));
  }

  #draw() {
    const conversation = this.#conversation;
    const { turn, welcome, busy, trouble } = conversation;
    const focused = this.element.getRootNode().activeElement;
    const hadFocus = this.element.contains(focused ?? null);

    this.element.classList.toggle("busy", busy);
    this.#title.textContent = this.#settings.title ?? welcome?.title ?? "Earmark";
    if (this.#settings.page) document.title = this.#title.textContent;
    this.#footer.textContent = welcome?.footer ?? "";
    this.#undo.disabled = !conversation.canUndo;
    this.#restart.disabled = !conversation.canRestart;
    this.#restart.hidden = !conversation.canStart;
    const listening = turn ? turn.status === "active" : Boolean(welcome) && conversation.canStart;
    this.#box.disabled = this.#send.disabled = !listening;
    this.#box.placeholder = placeholder(turn, welcome);
    fill(
      this.#notice,
      trouble &&
        h(
          "div",
          { class: "notice" },
          h("p", {}, trouble.message),
          trouble.retry && button("", trouble.retry, "Try again"),
        ),
    );
    if (turn !== this.#drawn.turn || welcome !== this.#drawn.welcome) this.#drawTurn();

    // What had the focus may be gone: the next answer is the natural place for it.
    if (hadFocus && (!focused.isConnected || focused.disabled))
      this.#controls.focus({ preventScroll: true });
  }

  #drawTurn() {
    const conversation = this.#conversation;
    const { turn, welcome, trouble } = conversation;
    const before = this.#drawn.turn;
    this.#drawn = { turn, welcome };
    // Typed words stay in the box until the server has taken them.
    if (!trouble && this.#box.value.trim() === this.#typed) this.#box.value = "";
    this.#typed = null;
    this.element.classList.toggle("fresh", !turn);
    this.#log.show(conversation);
    fill(this.#controls, controls(conversation));
    this.#thinking.show(conversation);
    this.reveal(false);
    if (before?.status === "active" && turn && turn.status !== "active")
      this.#settings.onend?.(turn);
  }
}

/** The second half of a double click would answer the next question, which nobody has read yet. */
function dropSecondClick(event) {
  if (event.detail === 2) event.stopPropagation();
}

function tool(name, label, onclick) {
  const element = button(`quiet tool ${name}-tool`, onclick, icon(name), h("span", {}, label));
  element.title = label;
  return element;
}

function placeholder(turn, welcome) {
  if (!turn) return welcome ? `Try ${welcome.examples}` : "";
  return turn.status === "active" ? "Or answer in your own words" : "This conversation has ended";
}
