// Item cards.

import { button, h, icon, unseen } from "../shared/dom.js";
import { attributeName } from "../shared/words.js";

/** `refused` tells the two kinds of miss apart. Without `accept` the card has no button. */
export function card(item, refused, accept) {
  const { description, url, image } = item.details ?? {};
  const link = webAddress(url);
  const picture = image?.startsWith("data:image/") ? image : webAddress(image);
  const name = link
    ? h("a", { href: link, target: "_blank", rel: "noopener noreferrer" },
        item.name, icon("link"), unseen(" (opens in a new tab)"))
    : item.name;
  const tags = [
    ...item.misses.map((id) => missTag(id, refused.includes(id) ? "has " : "lacks ")),
    ...item.matches.map((id) => matchTag(id)),
  ];
  return h(
    "li",
    { class: "card" },
    picture && h("img", {
      alt: "",
      loading: "lazy",
      referrerpolicy: "no-referrer",
      src: picture,
      onerror: (event) => event.target.remove(),
    }),
    h(
      "div",
      { class: "about" },
      h("h2", { dir: "auto" }, name),
      description ? h("p", { dir: "auto" }, description) : null,
      tags.length > 0 && h("ul", { class: "tags" }, tags),
    ),
    accept && button("take", accept, "Choose", unseen(` ${item.name}`)),
  );
}

export function matchTag(id) {
  return h("li", {}, icon("check"), unseen("matches "), attributeName(id));
}

export function missTag(id, lead) {
  return h("li", { class: "miss" }, icon("close"), h("span", {}, lead, attributeName(id)));
}

/** An http(s) address, or a path on the page's own site. Anything else is not followed. */
function webAddress(text = "") {
  try {
    const whole = text.replace(/^www\./i, "https://$&");
    const url = whole.startsWith("/") ? new URL(whole, document.baseURI) : new URL(whole);
    return ["http:", "https:"].includes(url.protocol) ? url.href : null;
  } catch {
    return null;
  }
}
