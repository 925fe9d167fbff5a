// Item cards.

import { button, h, icon, unseen } from "../shared/dom.js";
import { attributeNames } from "../shared/words.js";

/** `refused` tells the two kinds of miss apart. Without `accept` the card has no button. */
export function card(item, refused, accept) {
  const { description, url, image } = item.details ?? {};
  const link = webAddress(url);
  const picture = image?.startsWith("data:image/") ? image : webAddress(image);
  const name = link
    ? h(
        "a",
        { href: link, target: "_blank", rel: "noopener noreferrer" },
        item.name,
        icon("link"),
        unseen(" (opens in a new tab)"),
      )
    : item.name;
  const tags = [
    ...missTags(
      item.misses.filter((id) => !refused.includes(id)),
      " (missing)",
    ),
    ...missTags(
      item.misses.filter((id) => refused.includes(id)),
      " (unwanted)",
    ),
    ...matchTags(item.matches),
  ];
  return h(
    "li",
    { class: "card" },
    picture &&
      h("img", {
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
    ),
    accept && button("take", accept, "Choose", unseen(` ${item.name}`)),
    tags.length > 0 && h("ul", { class: "tags" }, tags),
  );
}

export function matchTags(ids) {
  return attributeNames(ids).map((name) => h("li", {}, icon("check"), unseen("wanted "), name));
}

export function missTags(ids, remark) {
  return attributeNames(ids).map((name) =>
    h("li", { class: "miss" }, icon("close"), h("span", {}, name, remark)),
  );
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
