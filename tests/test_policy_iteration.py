"""The solver and the estimation of transitions, against processes solved on paper."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.action.tightening import PUA, State, fixed_policy
from earmark.simulation.tightening import Step, reward
from earmark.training.policy_iteration import DecisionProcess, policy_iteration, policy_values
from earmark.training.transitions import LEAST_TRIES, Experience, estimate, learn_policy

EXECUTE, SUGGEST = 0, 1


def paper_process(cost):
    """States: many results, few results, and the goal, which pays 1 and ends. γ is 0.9.

    With many, Execute reaches the goal with chance 0.4 and otherwise stays; Suggest leads to few
    with chance 0.9 and otherwise ends. With few, Execute reaches the goal and Suggest stays.
    """
    transitions = np.zeros((3, 2, 3))
    transitions[0] = [0.6, 0, 0.4], [0, 0.9, 0]
    transitions[1] = [0, 0, 1], [0, 1, 0]
    rewards = np.array([[cost, cost], [cost, cost], [1, 1]])
    return DecisionProcess(transitions, rewards, np.ones((3, 2), bool), 0.9)


# V(few) = c + 0.9. With many, Execute gives V = c + 0.54 V + 0.36 = (c + 0.36) / 0.46, and
# Suggest gives V = c + 0.81 (c + 0.9). They are level at c = -0.147.
@pytest.mark.parametrize(
    ("cost", "action", "many", "few"),
    [(-0.015, EXECUTE, 0.75, 0.885), (-0.2, SUGGEST, 0.367, 0.7)],
)
@pytest.mark.parametrize("start", [EXECUTE, SUGGEST])
def test_the_solver_matches_a_process_solved_on_paper(cost, action, many, few, start):
    solution = policy_iteration(paper_process(cost), np.full(3, start))
    assert solution.policy[:2].tolist() == [action, EXECUTE]
    assert solution.values == pytest.approx([many, few, 1])


@given(st.integers(1, 5), st.integers(1, 3), st.floats(0, 0.99), st.integers(0, 2**32))
def test_no_policy_beats_the_solution_in_any_state(states, actions, discount, seed):
    random = np.random.default_rng(seed)
    allowed = random.random((states, actions)) < 0.7
    allowed[:, 0] = True
    transitions = random.dirichlet(np.ones(states + 1), (states, actions))[..., 1:]
    process = DecisionProcess(transitions, random.normal(size=allowed.shape), allowed, discount)
    solution = policy_iteration(process, np.zeros(states, int))
    assert allowed[np.arange(states), solution.policy].all()
    every = [policy_values(process, np.array(p)) for p in product(*map(np.flatnonzero, allowed))]
    assert solution.values == pytest.approx(np.max(every, axis=0))


def at(pua, crs=0, ers=0):
    return State(pua, crs, ers, 0, 0, 1)


CHOSEN = [Step(at(PUA.R_ADD), None, 0), Step(at(PUA.G), None, 0)]


def executing(pages, crs=3, ers=0):
    return [Step(at(PUA.QF_EXECQ, crs, ers), False, pages), *CHOSEN]


def suggesting(accepted, crs=3, ers=0):
    rest = [Step(at(PUA.T_ACCT), None, 1), *CHOSEN] if accepted else []
    return [Step(at(PUA.QF_EXECQ, crs, ers), True, 1), *rest]


def test_the_reward_is_discounted_by_stage():
    assert reward(2, True, -0.05) == pytest.approx(-0.05 - 0.05 * 0.99 + 0.99**2)
    assert reward(1, False, -0.05) == pytest.approx(-0.05)


def test_estimated_values_are_the_mean_rewards_of_the_sessions():
    experience = Experience.of([executing(2), executing(7), suggesting(True), suggesting(False)])
    process, tries = estimate(experience, experience.states[:, 0].astype(int), -0.05)
    assert tries[PUA.QF_EXECQ].tolist() == [2, 2]
    for action, stages, chosen in (EXECUTE, [2, 7], [1, 1]), (SUGGEST, [2, 1], [1, 0]):
        policy = np.where(np.arange(len(PUA)) == PUA.QF_EXECQ, action, 0)
        value = policy_values(process, policy)[PUA.QF_EXECQ]
        assert value == pytest.approx(reward(stages, chosen, -0.05).mean())


@pytest.mark.parametrize(("cost", "suggests"), [(-0.01, False), (-0.12, True)])
def test_a_harsher_cost_buys_speed_with_risk(cost, suggests):
    # Executing takes 4 stages. Suggesting takes 2, and loses one user in ten.
    sessions = [executing(4)] * 100 + [suggesting(True)] * 90 + [suggesting(False)] * 10
    learned = learn_policy(Experience.of(sessions), "Baseline", cost)
    assert learned.policy[at(PUA.QF_EXECQ, 3)] == suggests
    assert learned.tries[at(PUA.QF_EXECQ, 3)] == 200


def test_only_a_representation_that_holds_a_feature_acts_on_it():
    sessions = [executing(4, ers=0), suggesting(True, ers=0)]
    sessions += [executing(4, ers=2), suggesting(False, ers=2)]
    experience = Experience.of(sessions * LEAST_TRIES)

    def actions(representation):
        policy = learn_policy(experience, representation, -0.05).policy
        return [policy[at(PUA.QF_EXECQ, 3, ers)] for ers in (0, 2)]

    assert actions("Rep1") == [True, False]
    assert actions("Baseline") == actions("Rep3") == [False, False]


@pytest.mark.parametrize("times", [0, 1, LEAST_TRIES - 1])
def test_a_state_seldom_met_keeps_the_fixed_action(times):
    sessions = [executing(1), suggesting(False), suggesting(True, crs=0)] * times
    learned = learn_policy(Experience.of(sessions), "Rep1", -0.05)
    assert (learned.policy == fixed_policy()).all()
    assert not learned.tries.any()


def test_steps_without_a_choice_are_no_evidence_for_execute():
    forced = [Step(at(PUA.QF_EXECQ), None, 1), *CHOSEN]
    sessions = [executing(9, crs=0), suggesting(True, crs=0), *[forced] * 50] * LEAST_TRIES
    assert learn_policy(Experience.of(sessions), "Baseline", -0.05).policy[at(PUA.QF_EXECQ)]
