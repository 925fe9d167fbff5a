"""Clocks."""

import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.http_talk import ok, send, start


def once(work, *arguments, **keywords):
    began = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - began


def median(work, subjects=range(21)):
    """The seconds of `work(subject)`. Making the subjects is not timed."""
    return statistics.median(once(work, subject) for subject in subjects)


@contextmanager
def bystander(server):
    """Someone else, who skips and undoes meanwhile. Gives the growing list of their waits."""
    waits, finished = [], threading.Event()

    def talk(turn):
        while not (waits and finished.wait(0.01)):
            began = time.perf_counter()
            turn = ok(send(server, turn, "skip" if turn["turn"] % 2 else "undo"))
            waits.append(time.perf_counter() - began)

    with ThreadPoolExecutor(1) as thread:
        talking = thread.submit(talk, start(server, require=["colour:red"], k=1))
        try:
            yield waits
        finally:
            finished.set()
            talking.result()


def beside(server, label, measure):
    """Two rows: a measure, and the longest that another person's turn took while it ran."""
    with bystander(server) as waits:
        yield label, measure()
    yield f"{label}: another's slowest turn", max(waits)
