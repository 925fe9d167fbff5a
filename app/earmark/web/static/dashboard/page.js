// The dashboard's frame: the key, the tabs and the filters. The address after # holds the view.

import { button, fill, h, icon } from "../shared/dom.js";
import { request } from "../shared/http.js";
import { recall, remember } from "../shared/memory.js";
import { catalogue } from "./catalogue.js";
import { conversations } from "./conversations.js";
import { overview } from "./overview.js";
import { select } from "./parts.js";
import { address, place } from "./place.js";

const KEY = "earmark admin key";
const WRONG_KEY = "That is not the admin key.";
const VIEWS = {
  overview: { title: "Overview", draw: overview },
  conversations: { title: "Conversations", draw: conversations },
  catalogue: { title: "Catalogue check", draw: catalogue },
};
const PERIODS = [
  ["", "All time"],
  ["1", "Last 24 hours"],
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
];

const header = document.querySelector("header");
const main = document.querySelector("main");
let key = recall(KEY);
let latest;

async function show() {
  if (!key) return signIn();
  const ticket = (latest = Symbol());
  const here = place();
  const name = Object.hasOwn(VIEWS, here.view) ? here.view : "overview";
  const get = (path, query) => request(`admin/api/${path}`, { query, key });
  main.ariaBusy = true;
  try {
    const [{ models }, content] = await Promise.all([get("models"), VIEWS[name].draw(get, here)]);
    if (ticket !== latest) return;
    remember(KEY, key);
    frame(
      name,
      h("div", { class: "heading" }, h("h1", {}, VIEWS[name].title), filters(name, here, models)),
      content,
    );
  } catch (failure) {
    if (ticket !== latest) return;
    if (failure.status === 401) return signIn(WRONG_KEY);
    if (failure.status === 403) return signIn(failure.message);
    frame(
      name,
      h("h1", {}, VIEWS[name].title),
      notice(failure.message, button("", show, "Try again")),
    );
  }
}

/** Redraws the page, and keeps the focus on the control of the same id if there is one. */
function frame(name, ...content) {
  const focused = document.activeElement.id;
  const tabs = Object.entries(VIEWS).map(([view, { title }]) => {
    const { days, model } = place();
    return h(
      "a",
      { href: address({ view, days, model }), "aria-current": view === name && "page" },
      title,
    );
  });
  fill(
    header,
    h("p", { class: "brand" }, icon("mark"), "Earmark"),
    name && [
      h("nav", { "aria-label": "Views" }, tabs),
      button("quiet", () => signIn(), "Sign out"),
    ],
  );
  fill(main, content).ariaBusy = false;
  const kept = document.getElementById(focused);
  if (!kept) scrollTo(0, 0);
  (kept ?? main).focus({ preventScroll: true });
}

function filters(name, here, models) {
  if (here.key) return null;
  const everything = name === "catalogue" ? [] : [["", "All models"]];
  return h(
    "div",
    { class: "row" },
    models.length > 1 &&
      select("model", "Model", [...everything, ...models.map((one) => [one, one])]),
    name !== "catalogue" && select("days", "Period", PERIODS),
    h(
      "button",
      { id: "refresh", type: "button", onclick: show },
      icon("restart"),
      h("span", {}, "Refresh"),
    ),
  );
}

function signIn(message) {
  key = latest = null;
  remember(KEY, null);
  // Without a name, the field could not end up in an address even if the form were submitted.
  const box = h("input", {
    id: "key",
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  function submit(event) {
    event.preventDefault();
    key = box.value.trim();
    if (/^[ -~]+$/.test(key)) show();
    else signIn(WRONG_KEY); // It could not even be sent in a header.
  }
  frame(
    null,
    h(
      "form",
      { class: "panel sign-in", onsubmit: submit },
      h("h1", {}, "Dashboard"),
      h(
        "p",
        { class: "muted" },
        "The server's admin key (EARMARK_ADMIN_KEY) opens it. This tab keeps the key until you close it.",
      ),
      h("input", { hidden: true, autocomplete: "username", value: "admin" }), // For password managers.
      h("label", { for: "key" }, "Admin key"),
      box,
      message && notice(message),
      h("button", { class: "primary" }, "Sign in"),
    ),
  );
  box.focus();
}

function notice(message, ...more) {
  return h("div", { class: "notice", role: "alert" }, h("p", {}, message), more);
}

addEventListener("hashchange", show);
show();
