"""What a person sends: the opening of a conversation, and the replies."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, model_validator

MAX_ID_LENGTH = 1000
MAX_LIST_LENGTH = 1000
MAX_TEXT_LENGTH = 1000

# Postgres cannot store a NUL in text.
Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH, pattern=r"^[^\x00]*$")]
Ids = Annotated[list[Id], Field(max_length=MAX_LIST_LENGTH)]
Words = Annotated[str, Field(max_length=MAX_TEXT_LENGTH, pattern=r"^[^\x00]*$")]


class Request(BaseModel):
    """A body in which a misspelt field is an error, so that no constraint is silently lost."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Bounds(Request):
    """Inclusive bounds on a numeric column. An item with no number there fails them."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min ({self.min:g}) is above max ({self.max:g})")
        return self


Ranges = Annotated[dict[Id, Bounds], Field(max_length=MAX_LIST_LENGTH)]


class Opening(Request):
    """How a conversation starts. Every field is optional."""

    user_id: Id | None = Field(default=None, description="An unknown id is a new user.")
    attributes: Ids = Field(default=[], description="Attributes that the person wants.")
    text: Words | None = Field(default=None, description="What they want, in their own words.")
    liked_items: Ids = Field(default=[], description="Items that show their taste.")
    require: Ids = Field(default=[], description="Any of these within a facet, and every facet.")
    exclude: Ids = Field(default=[], description="Attributes that no shown item may have.")
    exclude_items: Ids = Field(default=[], description="Items that are never shown.")
    ranges: Ranges = Field(default={}, description="Hard bounds on numeric columns.")
    max_turns: int = Field(default=15, ge=1, le=1000, description="The budget of system actions.")
    k: int = Field(default=10, ge=1, le=100, description="The length of a list.")
    max_options: int = Field(default=12, ge=1, le=1000, description="Options in one question.")
    model: Id | None = Field(default=None, description="The name of a served bundle.")
    learn: bool = Field(default=True, description="False keeps it out of histories and figures.")


class Plain(Request):
    """A reply that is only its type."""

    type: Literal["yes", "no", "skip", "reject", "undo", "quit"]


class Pick(Request):
    """The options picked. An empty list means "none of these"."""

    type: Literal["choose"] = "choose"
    attributes: Ids


class Accept(Request):
    """One of the recommended items is the one."""

    type: Literal["accept"] = "accept"
    item_id: Id


class Tell(Request):
    """What the person volunteers, at any turn."""

    type: Literal["tell"] = "tell"
    want: Ids = []
    avoid: Ids = Field(default=[], description="As hard as `exclude`, until taken back.")
    ranges: Ranges = Field(default={}, description="Replaces earlier bounds; `{}` lifts them.")
    forget: Ids = Field(default=[], description="Attributes on which to take back what was said.")


class Text(Request):
    """The person's own words, at any turn."""

    type: Literal["text"] = "text"
    text: Words


Structured = Annotated[Plain | Pick | Accept | Tell, Field(discriminator="type")]
Reply = Annotated[Plain | Pick | Accept | Tell | Text, Field(discriminator="type")]
REPLY: TypeAdapter[Reply] = TypeAdapter(Reply)


class Understanding(Request):
    """What a text was taken to mean. With no replies, it was not understood."""

    replies: list[Structured] = Field(
        default=[], description="At most one answer to the action, then at most one `tell`."
    )
    ignored: list[str] = Field(default=[], description="The parts that were not understood.")
