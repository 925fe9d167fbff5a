"""The chat page and the widget in Chromium, each time until the frame that shows the answer."""

from benchmarks.features.service import TEXT
from benchmarks.features.timing import median
from tests.browsers import chromium
from tests.http_talk import start

# Playwright's own clicks and waits take longer than the page does.
PRESS = """async (selector) => {
  const find = (selector) =>
    (document.querySelector("earmark-chat")?.shadowRoot ?? document).querySelector(selector);
  const found = async (selector) => {
    while (!find(selector)) await new Promise((later) => setTimeout(later));
    return find(selector);
  };
  if (selector) (await found(selector)).click();
  await found(".chat:not(.busy)");
  await new Promise(requestAnimationFrame);
}"""
EMBED = """(dataset) => {
  const tag = Object.assign(document.createElement("script"), { src: "/widget.js" });
  Object.assign(tag.dataset, dataset);
  document.body.append(tag);
}"""
FEW = range(5)


def pages(shop):
    with shop.serving() as server, chromium() as browser:
        page, blank = browser.new_page(reduced_motion="reduce"), f"{server.url}/healthz"

        def press(selector=None):
            page.evaluate(PRESS, selector)

        def typed():
            for _ in FEW:
                page.get_by_label("Your message").fill(TEXT)
                yield "form button"

        def embedded(**data):
            for _ in FEW:
                page.goto(blank)
                page.evaluate("sessionStorage.clear()")
                yield data

        def embed(data):
            page.evaluate(EMBED, {"target": "body", **data})
            press()

        yield "loading a page of plain text", median(page.goto, [blank] * 5)
        yield "loading the chat page", median(lambda _: (page.goto(server.url), press()), FEW)
        yield "sending a text", median(press, typed())
        yield "undo", median(press, [".undo-tool"] * 3)
        yield "resuming after a reload", median(lambda _: (page.reload(), press()), FEW)
        yield "loading the widget", median(embed, embedded())
        for label, opening in (
            ("a list of 100", {"k": 100, "max_turns": 1}),
            ("up to 1,000 options", {"max_options": 1000}),
        ):
            handed = embedded(session=start(server, **opening)["session_id"])
            yield f"loading the widget on {label}", median(embed, handed)
