"""Everything that the report trains and measures, as steps that can be resumed."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from earmark.action.thesis.state import EAR_PARTS
from earmark.arrays import Tensors
from earmark.catalog.interactions import Interactions
from earmark.dialogue.engine import Engine
from earmark.dialogue.strategies import DEFAULT, Model, Strategy, load_strategy
from earmark.dialogue.strategies.thesis import ThesisStrategy
from earmark.errors import InputError
from earmark.estimation.thesis import ThesisFM
from earmark.research.samples import sample
from earmark.research.thesis import walk
from earmark.research.thesis.steps import Steps
from earmark.research.thesis.updates import count_updates
from earmark.simulation.batch import Cast, Stage
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import TURNS
from earmark.simulation.user import users_for
from earmark.training.job import Job
from earmark.training.pipeline import train_bundle
from earmark.training.thesis.auc import Exam
from earmark.training.thesis.settings import SETTINGS, FMSettings, RuleSettings
from earmark.training.thesis.trainers import Training

OBJECTIVES = ("fm", "fm+a", "fm+a+mt")
VARIED = ("objective", "state", "heed_no")
"""Settings that the experiments set themselves."""
FAILURES_SHOWN = 2


@dataclass
class Measurements:
    """Lists hold one value per test conversation, in the same order, so they pair up."""

    users: list[int]
    turns: dict[str, list[int]] = field(default_factory=dict)
    """Per run, each conversation's share of AT."""
    aucs: dict[str, dict[str, list[float | None]]] = field(default_factory=dict)
    updates: dict[str, list[int]] = field(default_factory=dict)
    samples: list[dict[str, Any]] = field(default_factory=list)
    settings: dict[str, Mapping[str, Any]] = field(default_factory=dict)


def check_overrides(job: Job) -> None:
    """Refuse a setting that no strategy takes, before any long work."""
    known = dict.fromkeys(name for kind in SETTINGS.values() for name in kind.model_fields)
    if stray := job.overrides.keys() - (known.keys() - set(VARIED)):
        names = ", ".join(name for name in known if name not in VARIED)
        raise InputError(f"The report has no setting {min(stray)!r}. The settings are: {names}.")
    for name in SETTINGS:
        _settings(job, name)


class Experiments:
    """The strategies are measured on the server's own turn function. EAR's variants run in the
    batch simulator with the same users, and so does EAR again, to show that the two agree.
    """

    def __init__(self, job: Job, test: Interactions, limit: int | None, steps: Steps) -> None:
        self._job, self._steps, self._limit = job, steps, limit
        self._users = partial(users_for, job.catalog, test, limit=limit, seed=job.seed)
        self._fms: dict[str, Tensors] = {}
        self._engines: dict[str, Engine] = {}
        self._found = Measurements(self._cast.users.tolist())

    def run(self) -> Measurements:
        self._estimation()
        models = {name: self._train(name, name) for name in SETTINGS}
        for name, model in models.items():
            self._converse(name, load_strategy(name, self._job.catalog, model), name)
        rule = models["max-entropy"]
        self._batch("published-rule", "max-entropy", _with(rule, boldness=1.0))
        shared = self._train("crm-on-ear-fm", "crm", objective="fm+a+mt")
        self._batch("crm-on-ear-fm", "crm", shared, "crm-on-ear-fm")
        self._ablations(models["ear"])
        self._walk()
        self._samples()
        return self._found

    def _estimation(self) -> None:
        """Table 4.3."""
        for objective in OBJECTIVES:
            training = Training(self._job, _settings(self._job, "ear", objective=objective))
            inputs = training.settings.model_dump(include=set(FMSettings.model_fields))
            model = self._steps.model(f"train-{objective}", inputs, partial(_fit_fm, training))
            self._fms[objective] = model.checkpoints["fm"]

        def aucs() -> dict[str, Any]:
            catalog, random = self._job.catalog, np.random.default_rng(self._job.seed)
            exam = Exam(catalog, training.taxonomy, self._job.interactions, self._cast, random)
            fms = {**self._fms, "without-cold-start": _without_cold_start(self._fms["fm+a+mt"])}
            return {name: exam(ThesisFM(catalog, fm))._asdict() for name, fm in fms.items()}

        self._found.aucs = self._steps.value("test-auc", self._after(*OBJECTIVES), aucs)

    def _ablations(self, ear: Model) -> None:
        """Tables 4.4 and 4.5, and Figure 4.2."""
        for part in EAR_PARTS:
            name, rest = f"without-{part}", [one for one in EAR_PARTS if one != part]
            step = ear.settings["reflection"]["step_size"]
            self._batch(
                name, "ear", self._train(name, "ear", state=rest, reflection_step=step), name
            )
        still = {**ear.settings["reflection"], "step_size": 0.0}
        self._batch("without-update", "ear", _with(ear, reflection=still))
        checkpoints = {**ear.checkpoints, "fm": _without_cold_start(ear.checkpoints["fm"])}
        self._batch("without-cold-start", "ear", replace(ear, checkpoints=checkpoints))
        stage, strategy = self._stage("ear", ear)
        count = partial(count_updates, stage, self._cast, strategy.policy)
        self._found.updates = self._steps.value("test-updates", self._after("ear"), count)

    def _walk(self) -> None:
        """From `ear` to `earmark`."""
        job, catalog = self._job, self._job.catalog
        heeding = self._train("no-answers", "ear", heed_no=True)
        self._batch("no-answers", "ear", heeding, "no-answers")
        self._converse("opening", walk.OpeningLikelihood(catalog, heeding), "no-answers")
        default = self._steps.model(
            f"train-{DEFAULT}", None, lambda: train_bundle(replace(job, overrides={})).model
        )
        calibrated = walk.CalibratedFM.of(catalog, heeding, default)
        self._converse("calibrated-fm", calibrated, "no-answers", DEFAULT)
        self._converse("policy", walk.NoOnlineStep(catalog, default), DEFAULT)
        self._converse(DEFAULT, load_strategy(DEFAULT, catalog, default), DEFAULT)

    def _samples(self) -> None:
        """Appendix A: one random user before every strategy, then some of EAR's failures."""
        order = np.random.default_rng(self._job.seed).permutation(len(self._cast))
        failed = order[1:][np.array(self._found.turns["ear"])[order[1:]] == TURNS]
        wanted = [(name, order[0]) for name in (*SETTINGS, DEFAULT)]
        wanted += [("ear", at) for at in failed[:FAILURES_SHOWN]]
        rows = {at for _, at in wanted}
        users = {at: user for at, user in enumerate(self._users()) if at in rows}
        self._found.samples = [
            {"strategy": name, "drawn": bool(at == order[0])}
            | sample(self._engines[name], deepcopy(users[at]))
            for name, at in wanted
        ]

    def _train(self, name: str, strategy: str, **changes: object) -> Model:
        settings = _settings(self._job, strategy, **changes)
        fm = self._fms[settings.objective]

        def rest() -> Model:
            model = Training(self._job, settings).model(fm)
            own = {key: one for key, one in model.checkpoints.items() if key != "fm"}
            return replace(model, checkpoints=own)

        inputs = [settings.model_dump(), self._steps.digest(f"train-{settings.objective}")]
        model = self._steps.model(f"train-{name}", inputs, rest)
        self._found.settings[name] = {
            **settings.model_dump(),
            "reflection_step": model.settings["reflection"]["step_size"],
            **{key: one for key, one in model.settings.items() if key != "reflection"},
            **model.summary,
        }
        return replace(model, checkpoints={**model.checkpoints, "fm": fm})

    def _converse(self, name: str, strategy: Strategy[Any], *trained: str) -> None:
        engine = self._engines[name] = Engine(self._job.catalog, strategy, self._job.interactions)

        def turns() -> list[int]:
            users = self._job.progress.track(self._users(), "Simulating", len(self._cast))
            return [result.turns for result in simulate(engine, users)]

        self._found.turns[name] = self._steps.value(f"test-{name}", self._after(*trained), turns)

    def _batch(self, name: str, strategy: str, model: Model, trained: str | None = None) -> None:
        stage, loaded = self._stage(strategy, model)
        turns = partial(stage.turns, self._cast, loaded.policy)
        inputs = self._after(trained or strategy)
        self._found.turns[name] = self._steps.value(f"test-{name}", inputs, turns)

    def _stage(self, strategy: str, model: Model) -> tuple[Stage, ThesisStrategy]:
        catalog, known = self._job.catalog, self._job.interactions
        one = load_strategy(strategy, catalog, model)
        assert isinstance(one, ThesisStrategy)
        return Stage(catalog, known, one.taxonomy, one.fm, one.reflection, one.heed_no), one

    def _after(self, *trained: str) -> object:
        """The inputs of a step that tests these models."""
        return [self._limit, *(self._steps.digest(f"train-{name}") for name in trained)]

    @cached_property
    def _cast(self) -> Cast:
        return Cast.like(self._job.catalog, self._job.interactions, self._users())


def _settings(job: Job, strategy: str, **changes: object) -> RuleSettings:
    kind = SETTINGS[strategy]
    own = {name: value for name, value in job.overrides.items() if name in kind.model_fields}
    return replace(job, overrides=own | changes).settings(kind)


def _fit_fm(training: Training) -> Model:
    return Model({"fm": training.fit_fm()[0]}, {})


def _with(model: Model, **settings: object) -> Model:
    return replace(model, settings={**model.settings, **settings})


def _without_cold_start(fm: Tensors) -> Tensors:
    return {**fm, "known": np.ones_like(fm["known"])}
