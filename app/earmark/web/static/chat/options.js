// The chips of a `choose` or a `tighten`, with a search over them and the facets' other values.

import { button, fill, h, unseen } from "../shared/dom.js";
import { number, optionGroups, spoken } from "../shared/words.js";

const SEARCH_FROM = 8;
const SEARCH_DELAY_MS = 150;

export function options(action, conversation) {
  const picked = new Set();
  const groups = optionGroups(action).map((group) => new Group(group, picked, update));
  const offered = new Set(groups.flatMap((group) => group.offered.map((option) => option.id)));
  const proceed = button("primary", send, "Continue");
  const status = h("p", { class: "muted", role: "status" });
  let timer;

  function update() {
    proceed.disabled = picked.size === 0;
  }

  function send() {
    const ids = [...picked];
    // A value found by search was not on offer, so it has to be volunteered.
    const asked = ids.every((id) => offered.has(id));
    conversation.reply(asked ? { type: "choose", attributes: ids } : { type: "tell", want: ids });
  }

  function search({ target: box }) {
    const text = box.value.trim();
    for (const group of groups) group.show(text, []);
    status.textContent = "";
    clearTimeout(timer);
    if (!text) return;
    timer = setTimeout(async () => {
      const found = await Promise.all(
        groups.map((group) => conversation.search(group.facet, text).catch(() => [])),
      );
      if (box.value.trim() !== text) return;
      const fitting = groups.map((group, at) => group.show(text, found[at]));
      if (!fitting.some(Boolean)) status.textContent = `Nothing fits “${text}”.`;
    }, SEARCH_DELAY_MS);
  }

  update();
  const tighten = action.type === "tighten";
  const label = "Search the options";
  return [
    offered.size >= SEARCH_FROM &&
      h("input", {
        type: "search",
        maxlength: 100,
        placeholder: label,
        "aria-label": label,
        oninput: search,
      }),
    groups.map((group) => group.element(tighten)),
    status,
    h(
      "div",
      { class: "row answers" },
      proceed,
      button("", () => conversation.reply({ type: "choose", attributes: [] }), "None of these"),
      button(
        tighten ? "" : "quiet",
        () => conversation.reply({ type: "skip" }),
        tighten ? "Show results" : "Skip",
      ),
    ),
  ];
}

/** One facet's chips. */
class Group {
  #chips = h("div", { class: "row" });
  #fieldset = h("fieldset");
  #shown = [];
  #picked;
  #changed;

  constructor({ facet, options }, picked, changed) {
    this.facet = facet;
    this.offered = options;
    this.#picked = picked;
    this.#changed = changed;
    this.show("", []);
  }

  element(titled) {
    const legend = h("legend", { class: !titled && "unseen" }, spoken(this.facet));
    return fill(this.#fieldset, legend, this.#chips);
  }

  /** Shows the options that fit `text`, others `found`, and all picks. True if any fits. */
  show(text, found) {
    const fitting = this.offered.filter((option) => plain(option.value).includes(plain(text)));
    // The search's counts are of the whole catalogue, not of the items in play.
    const others = found.map(
      ({ id, value }) => this.offered.find((o) => o.id === id) ?? { id, value },
    );
    const picks = this.#shown.filter((option) => this.#picked.has(option.id));
    const byId = new Map([...fitting, ...others, ...picks].map((option) => [option.id, option]));
    this.#shown = [...byId.values()];
    fill(
      this.#chips,
      this.#shown.map((option) => this.#chip(option)),
    );
    this.#fieldset.hidden = this.#shown.length === 0;
    return fitting.length + others.length > 0;
  }

  #chip({ id, value, count }) {
    const toggle = () => {
      if (!this.#picked.delete(id)) this.#picked.add(id);
      chip.ariaPressed = this.#picked.has(id);
      this.#changed();
    };
    const tally =
      count !== undefined &&
      h("span", { class: "count" }, number(count), unseen(count === 1 ? " item" : " items"));
    const chip = button("chip", toggle, h("span", { dir: "auto" }, value), " ", tally);
    chip.ariaPressed = this.#picked.has(id);
    return chip;
  }
}

function plain(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
