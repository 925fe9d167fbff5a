"""Fixtures for the pages: a browser, a server of small shops, and a site on another origin."""

import itertools
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from earmark.bundles import write_bundle
from earmark.catalog.interactions import Interactions
from earmark.demo.bundle import demo_bundle
from earmark.training.job import Job
from earmark.training.pipeline import train_bundle
from tests.browsers import ADMIN_KEY, MARKUP, chromium
from tests.servers import serving
from tests.tables import catalog_of, flat_bundle

COLOURS = "red blue green white black grey pink brown olive navy teal amber ivory mauve".split()  # noqa: SIM905


def mugs():
    """280 mugs, named like "Red-Small-Glass", of which no two are alike."""
    sizes, materials = (
        ("small", "medium", "large", "giant"),
        ("glass", "clay", "tin", "oak", "cork"),
    )
    return catalog_of(
        {
            f"{colour}-{size}-{material}": [
                f"colour:{colour}",
                f"size:{size}",
                f"material:{material}",
            ]
            for colour, size, material in itertools.product(COLOURS, sizes, materials)
        }
    )


def marked_up():
    """Markup in every id, name, facet, value and description, and links of every kind."""
    catalog = catalog_of({f"{n}{MARKUP}": [f"<b>kind:{n % 12}{MARKUP}"] for n in range(72)})
    links = [
        "javascript:window.harmed=1",
        " JavaScript:window.harmed=1",
        "java\nscript:window.harmed=1",
        "data:text/html,<script>opener.harmed=1</script>",
        "/healthz",
        "not an address",
    ]
    urls = [links[n // 12] for n in range(72)]
    pictures = ["/static/icon.svg" if url == "/healthz" else url for url in urls]
    details = {"description": [MARKUP] * 72, "url": urls, "image": pictures}
    return replace(catalog, names=catalog.items.ids, details=details)


def always_tightening(catalog):
    bundle = train_bundle(Job(catalog, Interactions.empty(len(catalog))), "tightening")
    checkpoints = bundle.model.checkpoints
    policy = {**checkpoints["policy"], "suggest": np.ones_like(checkpoints["policy"]["suggest"])}
    model = replace(bundle.model, checkpoints={**checkpoints, "policy": policy})
    return replace(bundle, model=model)


@pytest.fixture(scope="session")
def page_models(tmp_path_factory):
    """Bundle folders by name: the mugs under each kind of question, and the marked-up shop."""
    folder = tmp_path_factory.mktemp("pages")
    bundles = {
        "choose": flat_bundle(mugs(), "enumerated"),
        "ask": flat_bundle(mugs(), "binary"),
        "tighten": always_tightening(mugs()),
        "markup": flat_bundle(marked_up(), "enumerated"),
    }
    for name, bundle in bundles.items():
        write_bundle(bundle, folder / name)
    return {name: folder / name for name in bundles}


@pytest.fixture(scope="session")
def other_site():
    """A site on another loopback origin, which answers every path with its `html`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(site.html.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.html, site.url = "", f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield site
        site.shutdown()


@pytest.fixture(scope="session")
def pages_server(page_models, other_site):
    """The demo, which gets every session that names no model, beside `page_models`."""
    models = {"demo": demo_bundle(), **page_models}
    env = {
        "EARMARK_ADMIN_KEY": ADMIN_KEY,
        "EARMARK_ORIGINS": other_site.url,
        "EARMARK_SPLIT": "demo=1",
    }
    with serving(*(f"--model={name}={path}" for name, path in models.items()), env=env) as server:
        yield server


@pytest.fixture(scope="module")
def browser_window():
    """For one module only: while Playwright runs, no other test could start an event loop."""
    with chromium() as browser:
        window = browser.new_context(reduced_motion="reduce")
        window.new_page()  # A window closes with its last tab, and a new one is costly.
        yield window


@pytest.fixture
def page(browser_window):
    """A new tab. A script's error or a breach of the security policy fails the test."""
    with browser_window.new_page() as page:
        page.faults = []
        page.on("pageerror", lambda error: page.faults.append(error.message))
        page.on("console", lambda line: "Policy" in line.text and page.faults.append(line.text))
        yield page
        assert page.faults == []
