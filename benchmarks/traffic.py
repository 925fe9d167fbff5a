"""What the fault run and the soak share: a server on each database, and users for the demo."""

import argparse
from contextlib import ExitStack, contextmanager
from itertools import takewhile

from earmark.bundles import read_bundle
from earmark.client.load import crowd
from earmark.simulation.user import Temper
from tests.servers import postgres, serving

DATABASES = ("sqlite", "postgres")
MOST_CONVERSATIONS = 1_000_000


def parser(description):
    flags = argparse.ArgumentParser(description=description.splitlines()[0])
    flags.add_argument("--db", choices=DATABASES, action="append", help="default: each in turn")
    return flags


@contextmanager
def stack(kind, model):
    """A server on a new database of that kind, and its PostgreSQL cluster if it has one."""
    with ExitStack() as contexts:
        cluster = contexts.enter_context(postgres()) if kind == "postgres" else None
        database = cluster and cluster.new_database()
        yield contexts.enter_context(serving("--model", model, db=database)), cluster


def people(model, wanted):
    """Somewhat careless users who look for items of the bundle's histories, while `wanted()`."""
    bundle = read_bundle(model)
    users = crowd(
        bundle.catalog, bundle.histories, MOST_CONVERSATIONS, Temper(0.1, 0.2), max_options=12
    )
    return takewhile(lambda _: wanted(), users)
