"""Running the study: simulate once, solve every variant, and test all on the same shoppers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from earmark.action.tightening import BASELINE, FEATURES, PUA, REPRESENTATIONS, fixed_policy
from earmark.arrays import Floats, Mask
from earmark.errors import InputError
from earmark.research.relevancy.results import (
    Change,
    CostResult,
    Gain,
    PolicyResult,
    Rule,
    Score,
    Study,
)
from earmark.simulation.metrics import mean_interval, paired_p
from earmark.simulation.shoppers import POPULATION, USER_MODELS, Shopper, UserModel, draw_shoppers
from earmark.simulation.tightening import DISCOUNT, STAGE_COST, Shop, Visit, reward
from earmark.training.estimator import EstimatorSettings
from earmark.training.job import Job
from earmark.training.tightening import default_shoppers, open_shop
from earmark.training.transitions import Experience, Learned, explore, learn_policy

COSTS = (-0.01, -0.02, -0.04, -0.08, -0.12)
COST_REPRESENTATION = "Rep1"
"""The state of the slides' table of costs: PUA, CRS and ERS."""
TEST_ITEMS = 300
MOST_TEST_SHARE = 0.1


class Outcomes(NamedTuple):
    """(sessions,) each."""

    chosen: Floats
    stages: Floats
    suggestions: Floats

    def rewards(self, cost: float) -> Floats:
        return reward(self.stages, self.chosen, cost)


def run_study(job: Job, test_items: int = TEST_ITEMS, shoppers: int | None = None) -> Study:
    """The test rows are set aside first: neither the FM nor the transitions see them."""
    catalog, rows, progress = job.catalog, job.interactions, job.progress
    if catalog.hidden.all():
        raise InputError("The catalogue has no items.")
    splitting, learning, testing = np.random.default_rng(job.seed).spawn(3)
    held = np.zeros(len(rows), np.bool_)
    held[splitting.permutation(len(rows))[: min(test_items, int(len(rows) * MOST_TEST_SHARE))]] = (
        True
    )
    shop, valid, _ = open_shop(replace(job, interactions=rows.take(~held)), EstimatorSettings())

    shoppers = shoppers or default_shoppers(catalog)
    learners = draw_shoppers(catalog, valid, shoppers, learning)
    tracked = progress.track(learners, "Simulating sessions", shoppers)
    experience = explore(shop, tracked, POPULATION, learning)
    variants = [(COST_REPRESENTATION, cost) for cost in COSTS]
    variants += [(representation, STAGE_COST) for representation in REPRESENTATIONS]
    learned = {
        (model, representation, cost): learn_policy(experience[model], representation, cost)
        for model, (representation, cost) in product(USER_MODELS, variants)
    }

    testers = list(draw_shoppers(catalog, rows.take(held), test_items, testing))
    trials = [(model, fixed_policy()) for model in USER_MODELS]
    trials += [(model, one.policy) for (model, _, _), one in learned.items()]
    played = play_trials(shop, progress.track(testers, "Testing policies"), trials)
    fixed = dict(zip(USER_MODELS, played, strict=False))
    outcomes = dict(zip(learned, played[len(fixed) :], strict=True))

    def by_cost(model: UserModel, cost: float) -> CostResult:
        key = model, COST_REPRESENTATION, cost
        return CostResult(
            model,
            cost,
            list_rules(learned[key], COST_REPRESENTATION, experience[model]),
            learned=score(outcomes[key], cost),
            fixed=score(fixed[model], cost),
            gain=gain(outcomes[key], fixed[model], cost),
        )

    def by_representation(model: UserModel, representation: str) -> PolicyResult:
        key, baseline = (model, representation, STAGE_COST), (model, BASELINE, STAGE_COST)
        rules = list_rules(learned[key], representation, experience[model])
        return PolicyResult(
            model,
            representation,
            rules,
            score(outcomes[key], STAGE_COST),
            gain(outcomes[key], outcomes[baseline], STAGE_COST),
            compare(rules, list_rules(learned[baseline], BASELINE, experience[model])),
        )

    unlearned = Learned(fixed_policy(), np.zeros(fixed_policy().shape, np.int64))
    return Study(
        items=len(catalog),
        interactions=len(rows),
        shoppers=shoppers,
        test_items=test_items,
        distinct_test_items=len({tester.target for tester in testers}),
        seed=job.seed,
        discount=DISCOUNT,
        cost=STAGE_COST,
        fixed_policy=list_rules(unlearned, COST_REPRESENTATION, experience[POPULATION]),
        costs=[by_cost(*pair) for pair in product(USER_MODELS, COSTS)],
        policies=[by_representation(*pair) for pair in product(USER_MODELS, REPRESENTATIONS)],
    )


def play_trials(
    shop: Shop, shoppers: Iterable[Shopper], trials: Sequence[tuple[UserModel, Mask]]
) -> list[Outcomes]:
    """Every shopper's session under each user model and policy. Equal trials are played once."""
    keys = [(model, policy.tobytes()) for model, policy in trials]
    distinct = dict(zip(keys, trials, strict=True))
    figures: dict[object, list[tuple[int, int, int]]] = {key: [] for key in distinct}
    for shopper in shoppers:
        visit = Visit(shop, shopper)
        for key, (model, policy) in distinct.items():
            steps = list(visit.play(model, policy.item))
            stages = sum(step.stages for step in steps)
            suggestions = sum(bool(step.suggested) for step in steps)
            figures[key].append((steps[-1].state.pua == PUA.G, stages, suggestions))
    return [Outcomes(*np.array(figures[key], np.float64).T) for key in keys]


def score(outcomes: Outcomes, cost: float) -> Score:
    mean, low, high = mean_interval(outcomes.rewards(cost))
    return Score(mean, (low, high), *(float(column.mean()) for column in outcomes))


def gain(outcomes: Outcomes, other: Outcomes, cost: float) -> Gain:
    first, second = outcomes.rewards(cost), other.rewards(cost)
    mean, low, high = mean_interval(first - second)
    return Gain(mean, (low, high), paired_p(first, second))


def list_rules(learned: Learned, representation: str, experience: Experience) -> list[Rule]:
    """The policy in each state of a representation where the simulation met a choice."""
    names = REPRESENTATIONS[representation]
    rules: dict[tuple[int, ...], Rule] = {}
    for state in map(tuple, np.unique(experience.states[experience.free], axis=0).tolist()):
        seen = {name: at for name, at in zip(FEATURES, state, strict=True) if name in names}
        rules[tuple(seen.values())] = Rule(
            {name: FEATURES[name][at] for name, at in seen.items()},
            "suggest" if learned.policy[state] else "execute",
            learned.tries.item(state),
        )
    return [rules[key] for key in sorted(rules)]


def compare(rules: Sequence[Rule], baseline: Sequence[Rule]) -> Change:
    """The slides' Policy Comparison: where a state's action differs from its baseline state's."""

    def old_state(rule: Rule) -> tuple[str, ...]:
        return tuple(rule.state[name] for name in REPRESENTATIONS[BASELINE])

    old = {old_state(rule): rule.action for rule in baseline}
    tries = [rule.tries for rule in rules if rule.tries]
    changed = [rule.tries for rule in rules if rule.tries and rule.action != old[old_state(rule)]]
    return Change(len(tries), len(changed), sum(changed) / max(sum(tries), 1))
