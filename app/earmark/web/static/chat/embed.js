// The chat on someone else's page: in a shadow root, inline or behind a button in the corner.

import { button, h, icon } from "../shared/dom.js";
import { recall, remember } from "../shared/memory.js";
import { ChatView } from "./view.js";

const SHEETS = ["../shared/theme.css", "chat.css", "embed.css"];
const OPEN = "earmark open";

/** `data` is the script tag's dataset. */
export async function embed(data) {
  const place = data.target ? document.querySelector(data.target) : document.body;
  if (!place) throw new Error(`Earmark: no element matches data-target="${data.target}".`);
  const opening = readOpening(data.opening);
  const host = h("earmark-chat");
  const root = host.attachShadow({ mode: "open" });
  const loaded = SHEETS.map(
    (name) =>
      new Promise((done) =>
        root.append(
          h("link", {
            rel: "stylesheet",
            href: new URL(name, import.meta.url),
            onload: done,
            onerror: done,
          }),
        ),
      ),
  );
  place.append(host);
  await Promise.all(loaded);

  const raise = (name, detail) =>
    host.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
  const settings = {
    opening,
    session: data.session,
    title: data.title,
    thinking: "thinking" in data,
    onend({ status, accepted }) {
      if (accepted) raise("earmark:accept", { item: accepted });
      raise("earmark:end", { status });
    },
  };
  const label = data.label ?? "Help me choose";
  const frame = h("div", {
    class: "earmark",
    lang: "en",
    "data-theme": data.theme,
    "aria-label": label,
  });
  // The page's own keyboard shortcuts cannot tell that the person is typing in here.
  for (const type of ["keydown", "keypress", "keyup"]) {
    frame.addEventListener(type, (event) => event.stopPropagation());
  }
  root.append(frame);
  if (data.target) {
    host.setAttribute("inline", "");
    frame.role = "region";
    frame.append(new ChatView(settings).element);
  } else {
    float(frame, label, settings);
  }
}

/** Nothing is asked of the server until the button is pressed. */
function float(frame, label, settings) {
  const panel = h("div", { class: "panel", role: "dialog", "aria-label": label, hidden: true });
  const launcher = button("primary launcher", () => show(true, true), icon("mark"), label);
  let view;

  function show(open, focus) {
    view ??= new ChatView({ ...settings, onclose: () => show(false, true) });
    if (!panel.firstChild) panel.append(view.element);
    panel.hidden = !open;
    launcher.hidden = open;
    remember(OPEN, open);
    if (open) view.reveal(focus);
    else launcher.focus();
  }

  panel.addEventListener("keydown", (event) => event.key === "Escape" && show(false, true));
  frame.role = "region";
  frame.classList.add("floating");
  frame.append(launcher, panel);
  if (recall(OPEN)) show(true, false);
}

/** A mistake here stops the widget, which must not run without the constraints it was given. */
function readOpening(text = "{}") {
  try {
    const opening = JSON.parse(text);
    if (opening?.constructor === Object) return opening;
  } catch {
    // Reported below.
  }
  throw new Error(`Earmark: data-opening must be a JSON object, not ${text}`);
}
