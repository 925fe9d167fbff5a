"""The settings of the thesis's strategies. Each can be given with `--set` or in a recipe."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from earmark.training.job import Settings

Objective = Literal["fm", "fm+a", "fm+a+mt"]
Part = Literal["ent", "pre", "his", "len", "belief"]


def _listed(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


class FMSettings(Settings):
    model_config = ConfigDict(allow_inf_nan=False)

    objective: Objective = "fm+a+mt"
    """Eq. 3.2, Eq. 3.5 or Eq. 3.9."""
    dimensions: int = Field(default=64, ge=1, le=1024)
    regularisation: float = Field(default=0.001, ge=0, le=1)
    item_rate: float = Field(default=0.01, gt=0, le=1)
    attribute_rate: float = Field(default=0.001, gt=0, le=1)
    epochs: int = Field(default=30, ge=1)
    """The most passes over the rows in one phase. Validation rows stop it earlier."""
    alternations: int = Field(default=2, ge=1)
    """How often multi-task training goes through its two phases."""
    most_binary: int = Field(default=1000, ge=1)
    """Only this many of the commonest attributes get a binary question."""
    cold_start: bool = True
    """Not in the thesis: an item with no training row is placed by its attributes."""


class RuleSettings(FMSettings):
    """What every strategy has."""

    reflection_step: float | None = Field(default=0.0, ge=0, le=1)
    """The step size in Eq. 3.12. Zero turns reflection off; None chooses on validation rows."""
    reflection_epochs: int = Field(default=4, ge=1, le=100)
    heed_no: bool = False
    """Not in the thesis: a "no", or an option left unpicked, removes the items that hold it."""


class MaxEntropySettings(RuleSettings):
    objective: Objective = "fm+a"
    boldness: float | None = Field(default=None, gt=0)
    """The factor on the chance of recommending. The thesis has 1; None chooses on validation."""


class AbsGreedySettings(RuleSettings):
    objective: Objective = "fm+a"
    reflection_step: float | None = Field(default=None, ge=0, le=1)


class EarSettings(RuleSettings):
    reflection_step: float | None = Field(default=None, ge=0, le=1)
    state: Annotated[tuple[Part, ...], BeforeValidator(_listed), Field(min_length=1)] = (
        "ent",
        "pre",
        "his",
        "len",
    )
    hidden_layers: int = Field(default=2, ge=1, le=8)
    hidden_size: int = Field(default=64, ge=1, le=1024)
    r_suc: float = 1.0
    r_ask: float = 0.1
    r_quit: float = -0.3
    r_prev: float = -0.1
    discount: float = Field(default=0.7, gt=0, le=1)
    policy_rate: float = Field(default=0.003, gt=0, le=1)
    conversations: int | None = Field(default=None, ge=0)
    """How many REINFORCE learns from. By default it grows with the validation rows."""


class CrmSettings(EarSettings):
    objective: Objective = "fm"
    reflection_step: float | None = Field(default=0.0, ge=0, le=1)
    state: Annotated[tuple[Part, ...], BeforeValidator(_listed), Field(min_length=1)] = ("belief",)


SETTINGS: dict[str, type[RuleSettings]] = {
    "ear": EarSettings,
    "crm": CrmSettings,
    "max-entropy": MaxEntropySettings,
    "abs-greedy": AbsGreedySettings,
}
