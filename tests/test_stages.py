"""Estimation, reflection and action, against values worked out independently."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import log_softmax

from earmark.action.coverage import rescued
from earmark.action.moves import Context, Menu
from earmark.action.policy import ready_policy
from earmark.action.questions import QuestionScorer
from earmark.action.sample import sample_of
from earmark.catalog.files import read_interactions
from earmark.catalog.interactions import Interactions
from earmark.catalog.vocabulary import Vocabulary
from earmark.dialogue.engine import History
from earmark.dialogue.requests import Opening, Plain
from earmark.estimation.fm import FactorizationMachine
from earmark.estimation.likings import liking_traits
from earmark.estimation.neighbours import SHRINKAGE, nearest_items, sharpened
from earmark.estimation.terms import TERMS, calibration_of
from earmark.reflection.belief import UNPICKED, Likelihood
from earmark.reflection.evidence import Evidence
from earmark.reflection.online import rejection_step
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import Result, summarise, wilson
from earmark.simulation.synthetic import planted
from earmark.simulation.user import SimulatedUser, users_for
from earmark.training.calibration import START, calibrate
from earmark.training.default import USUAL_THOROUGHNESS, choose_thoroughness
from earmark.training.estimator import fit_fm
from earmark.training.job import Job
from earmark.training.pipeline import train_bundle
from earmark.training.reinforcement import PolicyTrainer, play
from tests.tables import catalog_of, flat_bundle


@pytest.fixture(scope="module")
def fm(shop_bundle):
    return FactorizationMachine(shop_bundle.catalog, shop_bundle.model.checkpoints["fm"])


def belief_of(catalog, evidence, prior=None, k=2):
    logits = np.log(prior if prior is not None else np.ones(len(catalog)), dtype=np.float32)
    return Likelihood(catalog).belief(logits.take, evidence, k)


def context_of(evidence, k=2, max_options=12):
    return Context(None, np.zeros(0, int), np.zeros(0), k, max_options, 15, evidence)


def entropy(*masses):
    return -sum(mass * math.log2(mass) for mass in masses)


@pytest.mark.parametrize("user", ["u3", "u8", None])
def test_calibration_sees_the_slopes_of_the_served_scores(fm, shop_bundle, user):
    history, rows = shop_bundle.histories.history(user), np.arange(300)
    tensors, served = shop_bundle.model.checkpoints["fm"], fm.logits(fm.taste(*history))
    assert fm.logits(fm.taste(*history), rows[::7]) == pytest.approx(served[::7], abs=1e-4)
    slopes = fm.slopes(fm.profiler.profile(*history), rows)
    for name, slope in zip(TERMS, slopes.T, strict=True):
        raised = tensors | {"calibration": tensors["calibration"] + calibration_of(**{name: 1})}
        other = FactorizationMachine(shop_bundle.catalog, raised)
        assert other.logits(other.taste(*history)) - served == pytest.approx(slope, abs=1e-3), name


@pytest.mark.parametrize("scale", [0.1, 1, 4])
def test_calibration_reaches_its_stated_loss_from_far_off(shop_bundle, shop_job, scale):
    catalog, known, valid = shop_job.catalog, shop_job.interactions, shop_job.valid
    tensors = shop_bundle.model.checkpoints["fm"]
    start = START + calibration_of(recent_taste=3, length_taste=-2, recent_content=3)
    tensors = tensors | {"items": scale * tensors["items"], "calibration": start}
    fit = calibrate(catalog, tensors, known, valid, 1000)
    fm = FactorizationMachine(catalog, fit.tensors)
    tastes = [fm.taste(*known.history(user)) for user in valid.users]
    logs = log_softmax([fm.logits(taste) for taste in tastes], axis=1)
    assert -logs[valid.matrix.nonzero()].mean() == pytest.approx(fit.loss, abs=0.03)


def likings(*pairs, items=4):
    users, rows = np.array(pairs, np.int32).T
    names = Vocabulary(f"u{user}" for user in range(users.max() + 1))
    return Interactions(names, users, rows, np.ones(len(rows), np.float32), items)


def test_a_history_is_oldest_first_with_a_repeat_in_its_last_place():
    rows = likings((0, 3), (1, 2), (0, 1), (0, 3), (1, 0), (0, 2))
    assert [part.tolist() for part in rows.history("u0")] == [[1, 3, 2], [1, 2, 1]]
    assert rows.history("u1")[0].tolist() == [2, 0]


def test_live_likings_follow_the_trained_ones_and_the_opening_s_come_last():
    bundle = replace(flat_bundle(TAGGED), histories=likings((0, 3), (0, 0)))
    state = bundle.engine().open(
        Opening(user_id="u0", liked_items=["b"]), History([("d", 2.0), ("c", 1.0)])
    )
    assert state.position.context.history.tolist() == [0, 3, 2, 1]
    assert state.position.context.history_weights.tolist() == [1, 3, 1, 1]


def test_an_item_s_likings_are_late_fresh_and_by_busy_users():
    traits = liking_traits(likings((0, 0), (1, 0), (0, 1), (0, 2)))
    assert traits[:, 0] == pytest.approx([-1 / 9, 0, 1 / 6, 0], abs=1e-6)
    assert traits[:, 1] == pytest.approx([-1 / 6, 1 / 16, 3 / 16, 0])
    assert traits[:, 2] == pytest.approx(math.log(2) * np.array([-1 / 6, 1 / 8, 1 / 8, 0]))


@pytest.mark.parametrize(("times", "timed"), [(400, True), (1, False), (0, False)])
def test_the_latest_rows_are_held_out_where_times_are_known(tmp_path, times, timed):
    catalog = catalog_of({f"i{n}": ["a:b"] for n in range(400)})
    # Ten users come one after another, and the file lists the newest row first.
    lines = [f"u{n // 40},i{n},{1_700_000_000 + n % times if times else ''}" for n in range(400)]
    (tmp_path / "rows.csv").write_text("\n".join(["user_id,item_id,timestamp", *lines[::-1]]))
    learn, valid = Job(catalog, read_interactions(tmp_path / "rows.csv", catalog)[0]).split()
    held = set(valid.item_rows.tolist())
    assert (len(learn), len(held)) == (340, 60)
    assert ({*range(39, 400, 40), *range(372, 400)} <= held) == timed
    assert all(n % 40 >= 36 or n >= 360 for n in held) == timed


def test_rows_stay_timed_only_if_all_that_are_joined_are():
    untimed, timed = likings((0, 1)), replace(likings((0, 2)), timed=True)
    assert Interactions.empty(4).joined(timed).take(slice(1)).timed
    assert not untimed.joined(timed).timed


def test_where_tastes_move_the_latest_likings_count_most():
    random, catalog = np.random.default_rng(0), catalog_of({f"i{n}": ["a:b"] for n in range(200)})
    then, now = (random.integers(10, size=(300, 1)) * 20 for _ in range(2))
    drawn = np.hstack([base + random.integers(20, size=(300, 8)) for base in (then, now)])
    rows = likings(*((u, item) for u, some in enumerate(drawn) for item in some), items=200)
    last = np.arange(len(rows)) % 16 >= 14
    tensors = fit_fm(Job(catalog, rows.take(~last), rows.take(last)))
    fm = FactorizationMachine(catalog, tensors)
    for first, second in ((0, 20), (20, 0)):
        history = np.concatenate([first + np.arange(7), second + np.arange(7)])
        chances = np.exp(log_softmax(fm.logits(fm.taste(history, np.ones(14)))))
        assert chances[second : second + 20].sum() > 3 * chances[first : first + 20].sum()


def test_the_fm_finds_planted_tastes_and_knows_how_sure_it_is(fm, shop_bundle, shop_test_rows):
    rows = shop_test_rows
    tastes = [fm.taste(*shop_bundle.histories.history(rows.users.ids[u])) for u in rows.user_rows]
    logs = log_softmax([fm.logits(taste) for taste in tastes], axis=1)
    by_popularity = np.log((fm.counts + 0.5) / (fm.counts + 0.5).sum())[rows.item_rows].mean()
    assert logs[np.arange(len(rows)), rows.item_rows].mean() > by_popularity + 0.2

    top = np.argsort(-logs)[:, :10]
    promised = np.exp(np.take_along_axis(logs, top, 1)).sum(axis=1).mean()
    assert (top == rows.item_rows[:, None]).any(axis=1).mean() == pytest.approx(promised, abs=0.07)


def test_validation_rows_do_not_reach_the_embeddings(shop_job):
    job = replace(shop_job, overrides={"rounds": 1})
    one, other = (
        train_bundle(replace(job, valid=job.valid.take(half))).model.checkpoints["fm"]
        for half in (slice(150), slice(150, None))
    )
    changed = {name for name in one if not np.array_equal(one[name], other[name])}
    assert changed == {"calibration", "habits"}


def test_without_validation_rows_the_last_fit_sees_every_row(shop_job):
    counts = train_bundle(replace(shop_job, valid=None)).model.checkpoints["fm"]["counts"]
    assert np.allclose(counts, np.log2(1 + shop_job.interactions.matrix.toarray()).sum(axis=0))


def test_without_validation_rows_items_that_nobody_liked_keep_a_share(shop_job):
    rows = shop_job.interactions.take(shop_job.interactions.item_rows < 60)
    bundle = train_bundle(replace(shop_job, interactions=rows, valid=None))
    fm = FactorizationMachine(bundle.catalog, bundle.model.checkpoints["fm"])
    logs = log_softmax([fm.logits(fm.taste(*rows.history(user))) for user in rows.users], axis=1)
    assert np.median(np.exp(logs[:, 60:]).sum(axis=1)) == pytest.approx(0.25 * 0.8, abs=0.08)


@pytest.mark.parametrize("rows", [1, 2, 7, 20])
@pytest.mark.parametrize("items", [1, 3])
def test_a_handful_of_rows_trains(items, rows):
    catalog, interactions = planted(items, 2, rows, genres=1)
    engine = train_bundle(Job(catalog, interactions)).engine()
    assert len(engine.open(Opening(user_id="u0")).said["action"]["items"]) == items


def test_neighbours_are_a_shrunk_cosine():
    users, items = np.array([0, 0, 1, 1, 2, 2]), np.array([0, 1, 0, 1, 0, 2])
    found = nearest_items(Interactions(Vocabulary("abc"), users, items, np.ones(6), 4), 2, 0)
    assert found["neighbours"][0].tolist() == [1, 2]
    norm = math.sqrt(3 + SHRINKAGE)
    expected = [2 / norm / math.sqrt(2 + SHRINKAGE), 1 / norm / math.sqrt(1 + SHRINKAGE)]
    assert found["closeness"][0] == pytest.approx(expected)
    assert not found["closeness"][3].any()


TAGGED = catalog_of({"a": ["t:x"], "b": ["t:x", "t:y"], "c": ["t:x", "t:y", "t:z"], "d": ["t:z"]})
X, Y, Z = range(3)


def test_the_belief_is_the_prior_times_the_likelihood():
    evidence = Evidence(volunteered=((X,),), unpicked=(Z,), rejected_items=(3,))
    weights = np.array([1 / 1, 4 / 2, 6 / 3 * UNPICKED])
    belief = belief_of(TAGGED, evidence, [1, 4, 6, 9])
    assert belief.rows.tolist() == [0, 1, 2]
    assert belief.weights == pytest.approx(weights / weights.sum())


def test_a_no_counts_as_much_as_a_yes_and_a_contradicted_item_keeps_a_small_weight():
    yes = belief_of(TAGGED, Evidence(affirmed=((Y,),))).weights
    no = belief_of(TAGGED, Evidence(denied=(Y,))).weights
    assert no == pytest.approx(yes[[1, 0, 3, 2]])
    assert 0.01 < no[1] / no[0] < 0.05


def test_a_belief_knows_its_entropy_and_how_likely_a_slip_is():
    belief = belief_of(TAGGED, Evidence(denied=(Y,)), [1, 40, 20, 3])
    assert belief.entropy == pytest.approx(entropy(*belief.weights), abs=1e-5)
    assert belief.doubt == pytest.approx(belief.weights[1:3].sum())


def test_a_wish_is_surer_than_a_pick_and_a_pick_than_a_yes():
    weights = [
        belief_of(TAGGED, Evidence(**{kind: ((X,),)}), k=4).weights
        for kind in ("volunteered", "picked", "affirmed")
    ]
    wish, pick, yes = (one[3] / one[0] for one in weights)
    assert 0 < 10 * wish < pick < yes / 5


def test_neighbours_whose_embeddings_agree_come_closer():
    tensors = {"neighbours": np.array([[1, 2]] * 3), "closeness": np.ones((3, 2), np.float32)}
    vectors = np.array([[1, 0], [1, 0], [0, 1]], np.float32)
    assert sharpened(tensors, vectors)["closeness"][0] == pytest.approx(np.exp([1.2, -2.8]))


def test_consistent_items_come_first_however_unlikely():
    belief = belief_of(TAGGED, Evidence(denied=(Y,), declined=((Z,),)), [1e-30, 1, 2, 1e-20], 4)
    assert belief.order.tolist() == [0, 3, 1, 2]


def test_the_online_step_follows_the_gradient(fm, shop_bundle):
    history, weights = shop_bundle.histories.history("u3")
    vector, rejected = fm.taste(history, weights).vector, [4, 9, 17]
    table = torch.tensor(fm.table[:, : fm.steerable])
    user = torch.tensor(vector[: fm.steerable], requires_grad=True)
    gaps = table[history].mean(0) - table[rejected]
    (-torch.nn.functional.logsigmoid(gaps @ user).mean()).backward()
    expected = vector.copy()
    expected[: fm.steerable] -= 0.3 * user.grad.numpy()
    assert rejection_step(fm, vector, history, rejected, 0.3) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("user_id", ["u3", None])
def test_a_rejection_reorders_the_rest_and_changes_no_other_conversation(shop_bundle, user_id):
    engine = shop_bundle.engine()
    engine.strategy.policy = lambda _: 1
    opening = Opening(user_id=user_id, k=100)

    def ids(state):
        return [item["id"] for item in state.said["action"]["items"]]

    first = engine.open(opening)
    after = ids(engine.turn(first, Plain(type="reject")))
    merely_removed = ids(engine.open(opening.model_copy(update={"exclude_items": ids(first)})))
    assert shop_bundle.model.settings["step_size"] > 0
    assert after != merely_removed
    assert engine.open(opening).said == first.said


GRID = catalog_of(
    {
        "a": ["size:s", "tag:p", "tag:q"],
        "b": ["size:s", "tag:p"],
        "c": ["size:s", "tag:q"],
        "d": ["size:m", "tag:q"],
        "e": ["size:l"],
    }
)
PRIOR = [0.4, 0.05, 0.25, 0.2, 0.1]


def test_the_best_yes_no_question_halves_the_belief():
    best = QuestionScorer(GRID, "binary").best(
        belief_of(GRID, Evidence(), PRIOR), context_of(Evidence())
    )
    assert GRID.attributes.ids[best.make().attribute] == "tag:p"
    assert best.gain == pytest.approx(entropy(0.45, 0.55))


def test_a_menu_s_gain_is_the_entropy_of_its_possible_answers():
    scorer, belief = QuestionScorer(GRID, "enumerated"), belief_of(GRID, Evidence(), PRIOR)
    best = scorer.best(belief, context_of(Evidence(), k=1))
    assert best.make() == Menu(GRID.find_attributes(["tag:q", "tag:p"]), [3, 2])
    assert best.gain == pytest.approx(entropy(0.4, 0.05, 0.45, 0.1))


def test_a_sample_of_a_large_belief_gives_nearly_its_chances():
    catalog, _ = planted(20_000, 1, 1)
    belief = belief_of(catalog, Evidence(), np.random.default_rng(0).lognormal(0, 2, 20_000))
    sample = sample_of(catalog, belief)
    assert len(sample.weights) <= 256
    assert sample.chances == pytest.approx(belief.weights @ catalog.matrix, abs=0.08)


@pytest.mark.parametrize("seed", range(20))
def test_dense_and_sparse_scoring_choose_alike_and_never_ask_what_is_known(monkeypatch, seed):
    random = np.random.default_rng(seed)
    catalog, _ = planted(60, 1, 1, [(7, 3)], seed=seed)
    evidence = Evidence(denied=(0, 1, 2)[: seed % 4], asked=(0, 1, 2)[: seed % 4])
    belief = belief_of(catalog, evidence, random.lognormal(0, 4, 60))
    dense = QuestionScorer(catalog, "binary").best(belief, context_of(evidence))
    monkeypatch.setattr("earmark.action.questions.MOST_DENSE", (0, 0))
    sparse = QuestionScorer(catalog, "binary").best(belief, context_of(evidence))
    assert dense.make() == sparse.make()
    assert dense.gain == pytest.approx(sparse.gain, abs=1e-4)
    assert 0 < catalog.holds(dense.make().attribute)[belief.rows[belief.in_play]].mean() < 1


def test_thoroughness_grows_with_the_share_of_people_who_find_nothing():
    def chosen(items, count=300):
        catalog = catalog_of({f"i{n}": ["all:alike"] for n in range(items)})
        rows = likings(*((0, n) for n in range(items)), *[(0, 0)] * (300 - items), items=items)
        return choose_thoroughness(flat_bundle(catalog).engine(), ready_policy(), rows, count)

    # Fourteen lists show 140 items.
    assert [chosen(items) for items in (140, 146, 300)] == [0, 16.7, 50]
    assert chosen(300, count=10) == USUAL_THOROUGHNESS


def test_a_question_rescues_those_whom_the_lists_left_would_miss():
    weights = np.array([0.3, 0.25, 0.2, 0.15, 0.06, 0.04])
    halves, lone = np.arange(6) % 2 == 0, np.arange(6) == 5
    assert rescued(weights, halves, 1, 3) == pytest.approx(0.9 - 0.75)
    assert rescued(weights, lone, 1, 3) == pytest.approx(0.59 - 0.75)
    assert rescued(weights, halves, 10, 2) == pytest.approx(0)


def test_thoroughness_overrules_a_list_unless_the_person_has_skipped():
    catalog = catalog_of({f"i{n}": [f"a:{n % 2}", f"b:{n // 200}"] for n in range(400)})
    engine = flat_bundle(catalog, "binary").engine()
    engine.strategy.policy, engine.strategy.thoroughness = lambda _: 1, 0
    assert engine.open(Opening()).said["action"]["type"] == "recommend"
    engine.strategy.thoroughness = 1
    first = engine.open(Opening())
    assert first.said["action"]["type"] == "ask"
    assert engine.turn(first, Plain(type="yes")).said["action"]["type"] == "ask"
    assert engine.turn(first, Plain(type="skip")).said["action"]["type"] == "recommend"


def test_a_decision_s_advantage_is_the_cost_of_playing_it_the_other_way():
    catalog = catalog_of({f"i{n}": ["all:yes", f"half:{n // 10}"] for n in range(20)})
    engine = flat_bundle(catalog, "binary").engine()

    def advantages(target, score):
        user = SimulatedUser(catalog, None, target, "seed")
        user.opening = user.opening.model_copy(update={"attributes": []})
        return [one.advantage for one in play(engine, lambda _: score, [user], seed=0)]

    # Asking always takes two actions. Recommending takes one for the first half, two for the other.
    assert advantages(3, 1.0) == advantages(3, -1.0) == [1]
    assert advantages(13, 1.0) == advantages(13, -1.0) == [0]


def test_reinforcement_learning_teaches_a_policy_that_only_recommends_to_ask():
    catalog, rows = planted(1000, 50, 400, skew=0)
    engine, trainer = flat_bundle(catalog, "binary").engine(), PolicyTrainer(None, 0)

    def mean_turns():
        engine.strategy.policy = trainer.policy()
        return summarise(simulate(engine, users_for(catalog, rows, limit=100)))["at"]

    trainer.imitate(play(engine, lambda _: 0.2, users_for(catalog, rows, limit=100)))
    before = mean_turns()
    for seed in (1, 2, 3):
        users = users_for(catalog, rows, limit=100, seed=seed)
        trainer.improve(play(engine, trainer.policy(), users, seed), 2)
    assert mean_turns() < before - 2


def test_the_protocol_s_figures():
    figures = summarise([Result(1, 1, 0), Result(2, 3, 1), Result(14, 10, 5), Result(6, None, 6)])
    assert (figures["sr15"], figures["at"]) == (0.75, (1 + 2 + 14 + 15) / 4)
    assert figures["hdcg"] == pytest.approx((1 + 0.565465 + 0.251722 + 0) / 4, abs=1e-5)
    assert [figures["sr_by_turn"][turn - 1] for turn in (1, 2, 14, 15)] == [0, 0.25, 0.5, 0.75]
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
