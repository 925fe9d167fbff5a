"""Simulated conversations in process, on the server's own turn function."""

from collections.abc import Iterable, Iterator

from earmark.dialogue.actions import Said
from earmark.dialogue.engine import Engine
from earmark.dialogue.requests import Reply
from earmark.simulation.metrics import Result
from earmark.simulation.user import SimulatedUser


def exchanges(engine: Engine, user: SimulatedUser) -> Iterator[tuple[Said, Reply | None]]:
    """Each turn with the user's reply to it; the last turn has none."""
    state = engine.open(user.opening)
    while state.said["status"] == "active":
        reply = user.reply(state.said)
        yield state.said, reply
        state = engine.turn(state, reply)
    yield state.said, None


def converse(engine: Engine, user: SimulatedUser) -> Result:
    for _ in exchanges(engine, user):
        pass
    return user.result()


def simulate(engine: Engine, users: Iterable[SimulatedUser]) -> list[Result]:
    return [converse(engine, user) for user in users]
