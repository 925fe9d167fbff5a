"""The Python package."""

import asyncio
import subprocess
import sys

from benchmarks.features.service import TEXT, WISH, opened
from benchmarks.features.timing import median, once
from earmark import AsyncClient, Client, Recommender
from tests.http_talk import ok, send

TELL = {"want": ["material:steel"]}
AT_ONCE = 500


def clients(shop):
    with shop.serving() as server, Client(server.url) as client, asyncio.Runner() as loop:
        tell = {"type": "tell", **TELL}
        yield "a tell by httpx", median(lambda turn: ok(send(server, turn, tell)), opened(server))
        yield from conversing("Client", client)
        yield "making a Client", median(lambda _: Client(server.url).close(), range(5))

        waiting = AsyncClient(server.url)
        talks = [loop.run(waiting.start(**WISH)) for _ in range(AT_ONCE)]
        yield "AsyncClient: tell", median(lambda talk: loop.run(talk.tell(**TELL)), talks[:21])

        async def everyone():
            await asyncio.gather(*(talk.tell(**TELL) for talk in talks))

        each = once(loop.run, everyone()) / AT_ONCE
        yield f"AsyncClient: each of {AT_ONCE} at once", each
        loop.run(waiting.close())
    yield "Recommender.load", once(Recommender.load, shop.model)
    yield from conversing("Recommender", Recommender.load(shop.model))
    for name in ("Client", "Recommender"):
        command = [sys.executable, "-c", f"from earmark import {name}"]
        yield f"starting Python and importing {name}", median(subprocess.check_call, [command] * 3)


def conversing(name, source):
    talks = [source.start(**WISH) for _ in range(21)]
    yield f"{name}: start", median(lambda _: source.start(**WISH))
    yield f"{name}: tell", median(lambda talk: talk.tell(**TELL), talks)
    yield f"{name}: say", median(lambda talk: talk.say(TEXT), talks)
    yield f"{name}: insight", median(lambda talk: talk.insight(), talks)
