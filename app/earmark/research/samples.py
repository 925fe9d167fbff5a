"""Sample conversations, as in the thesis's Appendix A."""

from typing import Any

from earmark.dialogue.actions import Said
from earmark.dialogue.engine import Engine
from earmark.dialogue.requests import Accept, Pick, Plain, Reply
from earmark.simulation.conversations import exchanges
from earmark.simulation.user import SimulatedUser


def sample(engine: Engine, user: SimulatedUser) -> dict[str, Any]:
    """One conversation in words, as JSON values."""
    catalog, label = engine.catalog, engine.wording.label
    (target,) = catalog.items.rows([user.target])
    wishes = ", ".join(map(label, user.opening.attributes))
    lines = [("User", f"I want {wishes}." if wishes else "I have nothing in mind.")]
    for said, reply in exchanges(engine, user):
        lines.append(("System", said["message"] + _listed(said)))
        if reply is not None:
            lines.append(("User", _spoken(engine, reply)))
    return {
        "user": user.opening.user_id,
        "target": catalog.names[target],
        "attributes": [label(catalog.attributes.ids[one]) for one in catalog.held_by(target)],
        "success": user.result().success,
        "actions": user.result().actions,
        "lines": lines,
    }


def _listed(said: Said) -> str:
    action = said["action"]
    if action is None or action["type"] != "recommend":
        return ""
    return "\n" + " · ".join(item["name"] for item in action["items"])


def _spoken(engine: Engine, reply: Reply) -> str:
    if isinstance(reply, Accept):
        return "That is the one."
    if isinstance(reply, Pick) and reply.attributes:
        return ", ".join(map(engine.wording.label, reply.attributes))
    if isinstance(reply, Plain) and reply.type in ("yes", "no", "skip", "quit"):
        return f"{reply.type.title()}."
    return "None of these."
