"""The study's results in plain sentences."""

from collections.abc import Iterable
from itertools import pairwise

from earmark.research.relevancy.results import ADDED, Gain, PolicyResult, Study
from earmark.simulation.shoppers import POPULATION, USER_MODELS

SIGNIFICANCE = 0.05
TESTS = len(ADDED) * len(USER_MODELS)


def verdict(gain: Gain) -> int:
    """1 for a significant gain, -1 for a significant loss, and otherwise 0."""
    return 0 if gain.p >= SIGNIFICANCE else 1 if gain.mean > 0 else -1


def findings(study: Study) -> list[str]:
    if not any(rule.tries for result in study.policies for rule in result.rules):
        return [
            "No feature can be judged: too few queries returned more than a page of results "
            "that a facet could narrow, so every policy is the fixed one."
        ]
    return [
        _for_the_population(study),
        *_by_feature(study),
        _by_user_model(study),
        _by_comparison(study),
        _by_cost(study),
        _against_the_fixed_policy(study),
    ]


def _helpful(study: Study) -> list[PolicyResult]:
    return [result for result in study.policies if verdict(result.gain) > 0]


def _for_the_population(study: Study) -> str:
    helpful = [result for result in _helpful(study) if result.user_model == POPULATION]
    if not helpful:
        return (
            f"For the whole population ({POPULATION}), no added feature earns significantly more "
            "than PUA and CRS alone."
        )
    best = max(helpful, key=lambda result: result.gain.mean)
    return (
        f"For the whole population ({POPULATION}), the best feature to add is "
        f"{ADDED[best.representation]}: {best.gain.mean:+.4f} in reward a session."
    )


def _by_feature(study: Study) -> Iterable[str]:
    idle = []
    for representation, feature in ADDED.items():
        results = [one for one in study.policies if one.representation == representation]
        effects = [
            f"{verb} the reward for {_listed(models)}"
            for verb, sign in (("raises", 1), ("lowers", -1))
            if (models := [one.user_model for one in results if verdict(one.gain) == sign])
        ]
        if effects:
            yield f"{feature} {', and '.join(effects)}."
        else:
            idle.append(feature)
    if idle:
        yield f"No user model shows a significant effect of {_listed(idle, 'or')}."


def _by_user_model(study: Study) -> str:
    helpful = _helpful(study)
    if not helpful:
        return (
            f"So on {study.test_items:,} test items, Policy Evaluation gives no sign that "
            "relevancy depends on the user model. More test items would show smaller effects."
        )
    firm = sum(one.gain.p * TESTS < SIGNIFICANCE for one in helpful)
    return (
        f"By Policy Evaluation, relevancy {_dependence(helpful)}. Significant gains: "
        f"{len(helpful)} in {TESTS} tests, and {firm} after Bonferroni's correction for that many."
        + ("" if firm else " So chance may explain them.")
    )


def _by_comparison(study: Study) -> str:
    changing = [one for one in study.policies if one.change.changed]
    if not changing:
        return "By Policy Comparison, no feature changes an action."
    features = [ADDED[one.representation] for one in changing if one.user_model == POPULATION]
    return (
        f"By Policy Comparison, relevancy {_dependence(changing)}. Features that change an action "
        f"under {POPULATION}: {_listed(features or ['none'])}. A change need not earn more."
    )


def _dependence(relevant: list[PolicyResult]) -> str:
    sets = {
        frozenset(one.representation for one in relevant if one.user_model == model)
        for model in USER_MODELS
    }
    return "depends on the user model" if len(sets) > 1 else "is the same for every user model"


def _by_cost(study: Study) -> str:
    results = study.costs_of(POPULATION)
    counts = [result.learned.suggestions for result in results]
    if counts[-1] <= counts[0]:
        trend = "does not suggest more"
    elif all(before <= after for before, after in pairwise(counts)):
        trend = "suggests more"
    else:
        trend = "suggests more, though not at every step,"
    return (
        f"Under {POPULATION} the policy {trend} as a stage costs more: {counts[0]:.2f} suggestions "
        f"a session at {results[0].cost}, and {counts[-1]:.2f} at {results[-1].cost}."
    )


def _against_the_fixed_policy(study: Study) -> str:
    verdicts = [verdict(result.gain) for result in study.costs]
    return (
        f"Of {len(verdicts)} pairs of user model and cost, the learned policy earns significantly "
        f"more than the fixed one in {verdicts.count(1)}, and less in {verdicts.count(-1)}."
    )


def _listed(words: Iterable[str], conjunction: str = "and") -> str:
    *first, last = words
    return f"{', '.join(first)} {conjunction} {last}" if first else last
