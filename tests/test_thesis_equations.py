"""Each of the thesis's equations, against values worked out apart from the code, or autograd."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import mannwhitneyu

from earmark.action.thesis.policies import RECOMMEND, Learned, allowed_actions, max_entropy
from earmark.action.thesis.state import Situation, s_ent, s_len, s_pre, state_vector
from earmark.action.thesis.taxonomy import Taxonomy, choose_questions
from earmark.estimation.thesis import ThesisFM
from earmark.reflection.thesis import Reflection
from earmark.simulation.batch import Cast
from earmark.training.thesis.auc import Exam
from earmark.training.thesis.bpr import Embeddings, FMTrainer, bpr_loss
from earmark.training.thesis.pairs import Pairs, PairSampler
from earmark.training.thesis.reinforce import Steps, reinforce_loss, returns, rewards
from earmark.training.thesis.settings import EarSettings, FMSettings
from tests.tables import catalog_of

CATALOG = catalog_of(
    {
        "a": ["tag:rock", "tag:pop", "era:old"],
        "b": ["tag:rock", "era:old"],
        "c": ["tag:rock", "era:new"],
        "d": ["tag:rock", "era:old"],
    }
)
USERS = np.array([[1, 2], [3, 0]], np.float32)
ITEMS = np.array([[1, 0], [0, 1], [1, 1], [2, -1]], np.float32)
ATTRIBUTES = np.array([[0.5, 0], [0, -1], [1, 1], [-1, 2]], np.float32)  # rock, pop, old, new


def fm_of(known=(True,) * 4):
    tensors = {"users": USERS, "items": ITEMS, "attributes": ATTRIBUTES, "known": np.array(known)}
    return ThesisFM(CATALOG, tensors | {"liked_centre": np.ones(2), "liked_pull": np.array([2.0])})


def taxonomy_of(catalog, questions="binary"):
    return Taxonomy(catalog, choose_questions(catalog, questions, 1000))


def situation(questions="binary", sizes=(4,), k=10, users=None):
    """User 0 has confirmed rock, and then had a "no", a "yes" and a rejection."""
    count = len(sizes)
    rock = np.tile([True, False, False, False], (count, 1))
    feedback = np.tile(np.array([0, 1, -1] + [0] * 12, np.float32), (count, 1))
    return Situation(
        fm=fm_of(),
        taxonomy=taxonomy_of(CATALOG, questions),
        k=k,
        turn=3,
        users=np.zeros(count, int) if users is None else users,
        vectors=np.tile(USERS[0], (count, 1)),
        confirmed=rock,
        settled=rock,
        sizes=np.array(sizes),
        counts=np.outer(sizes, [1, 0.25, 0.5, 0]).astype(np.float32),
        feedback=feedback,
    )


def minus_log_sigmoid(x):
    return math.log(1 + math.exp(-x))


def test_eq_3_1_and_3_6():
    # u + p_rock + p_pop = (1.5, 1)
    fm = fm_of()
    wishes = fm.wishes(np.array([[True, True, False, False]]))
    assert fm.item_scores(USERS[:1], wishes).tolist() == [[1.5, 1, 2.5, 2]]
    assert fm.attribute_scores(USERS[:1], wishes).tolist() == [[0.75, -1, 2.5, 0.5]]


def test_newcomers_are_placed_by_what_is_known_of_them():
    # Of a, b and c, rock's holders average (2/3, 2/3) and old's (1/2, 1/2).
    assert fm_of([True, True, True, False]).items[3] == pytest.approx(7 / 12 + 0.01 * ITEMS[3])
    assert fm_of().user_vector(None, np.array([], int)).tolist() == [2, 1]
    assert fm_of().user_vector(None, np.array([3])).tolist() == [4, -3]


@pytest.mark.parametrize(
    ("task", "negatives", "gaps", "norms"),
    [
        ("items", [1], [0.5], 5 + 1.25 + 1 + 1),  # Eq. 3.2
        ("items", [1, 2], [0.5, -1], 5 + 1.25 + 1 + 1 + 2),  # Eq. 3.5
        ("items", [1, -1], [0.5], 5 + 1.25 + 1 + 1),  # No candidate was left for D_2.
        ("attributes", [3], [0.25], 5 + 1.25 + 0.25 + 5),  # Eq. 3.7
    ],
)
def test_eq_3_2_and_3_5_and_3_7(task, negatives, gaps, norms):
    theta = Embeddings(*map(torch.tensor, (USERS, ITEMS, ATTRIBUTES)))
    confirmed = csr_array(np.array([[1, 1, 0, 0]], np.float32))
    pairs = Pairs(np.array([0]), confirmed, np.array([0]), tuple(np.array(negatives)[:, None]))
    expected = sum(map(minus_log_sigmoid, gaps)) + 0.1 * norms
    assert bpr_loss(theta, task, pairs, 0.1).item() == pytest.approx(expected)


@pytest.mark.parametrize("questions", ["binary", "enumerated"])
def test_eq_3_3_and_3_4_and_3_8(shop_job, questions):
    catalog, rows = shop_job.catalog, shop_job.interactions.take(slice(600))
    sampler = PairSampler(catalog, taxonomy_of(catalog, questions), rows, np.random.default_rng(0))
    liked = set(zip(rows.user_rows.tolist(), rows.item_rows.tolist(), strict=True))
    held = [set(catalog.held_by(item).tolist()) for item in range(len(catalog))]

    pairs = sampler.items(np.arange(len(rows)), aware=True)
    wished = [set(np.flatnonzero(row)) for row in pairs.confirmed.toarray()]
    assert {1, 2, 3} <= set(map(len, wished))
    assert all((negatives >= 0).mean() > 0.7 for negatives in pairs.negatives)
    strays = 0
    for user, said, item, anyone, rival in zip(
        pairs.users, wished, pairs.positives, *pairs.negatives, strict=True
    ):
        assert (user, item) in liked
        assert said <= held[item]
        assert not {(user, anyone), (user, rival)} & liked
        assert rival == -1 or said <= held[rival]
        strays += not said <= held[anyone]
    assert strays > len(rows) / 2

    pairs = sampler.attributes(np.arange(len(rows)))
    for item, has, lacks in zip(rows.item_rows, pairs.positives, *pairs.negatives, strict=True):
        assert has in held[item]
        assert lacks not in held[item]


def test_eq_3_9_alternates_and_helps_attribute_prediction(shop_job):
    catalog, rows, random = shop_job.catalog, shop_job.interactions, np.random.default_rng(0)
    taxonomy = taxonomy_of(catalog)
    exam = Exam(catalog, taxonomy, rows, Cast.of(catalog, rows, shop_job.valid, random), random)
    found = {}
    for objective in ("fm+a", "fm+a+mt"):
        trainer = FMTrainer(shop_job, FMSettings(objective=objective, epochs=10), taxonomy, rows)
        tensors, epochs = trainer.fit(shop_job.valid)
        aucs = np.nanmean(exam(ThesisFM(catalog, tensors)), axis=1)
        found[objective] = aucs, list(dict.fromkeys(epochs))
    assert found["fm+a"][1] == ["items"]
    assert found["fm+a+mt"][1] == ["items", "attributes"]
    assert found["fm+a+mt"][0][0] > 0.7
    assert found["fm+a+mt"][0][2] > found["fm+a"][0][2] + 0.05


def test_the_aucs_are_mann_whitney_shares(shop_job):
    catalog, rows, random = shop_job.catalog, shop_job.interactions, np.random.default_rng(0)
    sizes = {"users": len(rows.users), "items": len(catalog), "attributes": len(catalog.attributes)}
    tensors = {key: random.integers(-2, 3, (n, 2)).astype(np.float32) for key, n in sizes.items()}
    extras = {"known": np.ones(len(catalog), bool), "liked_centre": 0, "liked_pull": 0}
    fm, held = ThesisFM(catalog, tensors | extras), catalog.matrix.toarray() > 0
    cast = Cast.of(catalog, rows, shop_job.valid.take(slice(20)), random)
    exam = Exam(catalog, taxonomy_of(catalog), rows, cast, random)

    def auc(good, bad):
        pairs = len(good) * len(bad)
        return mannwhitneyu(good, bad, method="asymptotic").statistic / pairs if pairs else np.nan

    expected = []
    for user, target, said in zip(
        cast.users, cast.targets, exam.confirmed.toarray() > 0, strict=True
    ):
        query = fm.users[user] + fm.attributes[said].sum(axis=0)
        items, attributes = fm.items @ query, fm.attributes @ query
        others = ~np.isin(
            np.arange(len(catalog)), [target, *rows.item_rows[rows.user_rows == user]]
        )
        expected.append(
            [
                auc(items[[target]], items[others]),
                auc(items[[target]], items[others & held[:, said].all(axis=1)]),
                auc(attributes[held[target] & ~said], attributes[~held[target]]),
            ]
        )
    np.testing.assert_allclose(np.transpose(exam(fm)), expected, rtol=1e-5)


def test_eq_3_10():
    quarter = 2 - 0.75 * math.log2(3)
    entropy, preference = [0, quarter, 1, 0], [0.75, -2, 3.5, 2.5]  # u + p_rock = (1.5, 2)
    history, length = [0, 1, -1] + [0] * 12, [1] + [0] * 9
    assert state_vector(situation())[0] == pytest.approx(entropy + preference + history + length)
    assert state_vector(situation(), ["belief"]).tolist() == [[1, 0, 0, 0]]
    assert s_ent(situation("enumerated"))[0] == pytest.approx([quarter, 1])
    assert s_pre(situation("enumerated")).tolist() == [[0.75, 3.5]]


def test_s_len_has_ten_bins():
    sizes = (10, 11, 50, 100, 200, 300, 500, 1000, 2000, 2001)
    assert s_len(situation(sizes=sizes)).tolist() == np.eye(10).tolist()
    assert s_len(situation(sizes=(11,), k=20)).argmax() == 0


@pytest.mark.parametrize(("size", "boldness", "chance"), [(8, 1, 1), (40, 1, 0.25), (400, 4, 0.1)])
def test_the_rule_recommends_as_often_as_section_4_1_3_says(size, boldness, chance):
    actions = max_entropy(situation(sizes=(size,) * 20_000, users=np.arange(20_000)), boldness)
    assert set(actions) <= {RECOMMEND, 2}
    assert np.mean(actions == RECOMMEND) == pytest.approx(chance, abs=0.01)


def test_the_policy_takes_its_best_open_action():
    def policy(bias):
        return Learned({"0.weight": np.zeros((5, 4)), "0.bias": np.array(bias)}, ["belief"])

    assert allowed_actions(situation()).tolist() == [[False, True, True, True, True]]
    assert policy([9, 1, 0, 3, 2])(situation()).tolist() == [3]
    assert policy([9, 1, 0, 3, 4])(situation()).tolist() == [RECOMMEND]


def test_the_four_rewards_and_their_discounted_sum():
    feedback = np.zeros((2, 15))
    feedback[0, :3] = 1, 0, -1
    earned = rewards(EarSettings(r_prev=-0.01), feedback, np.array([4, 15]))
    assert earned[0] == pytest.approx([0.09, -0.01, -0.01, 0.99] + [0] * 10)
    assert earned[1] == pytest.approx([-0.01] * 13 + [-0.31])
    assert returns(np.array([[1.0, 0, 4]]), 0.5).tolist() == [[2, 2, 4]]


def test_eq_3_11_raises_a_rewarded_action():
    # π = (1/4, closed, 3/4), so ∇ log π(0) = (3/4, 0, -3/4), and R = 2.
    logits = torch.tensor([[0.0, 5.0, math.log(3)]], requires_grad=True)
    steps = Steps(None, np.array([[True, False, True]]), np.array([0]), None, None)
    reinforce_loss(logits, steps, np.array([2.0], np.float32)).backward()
    assert (-logits.grad)[0].tolist() == pytest.approx([1.5, 0, -1.5])


@given(st.lists(st.integers(0, 6), min_size=1, max_size=4), st.integers(1, 4), st.integers(0, 99))
def test_eq_3_12_is_gradient_descent(lengths, epochs, seed):
    random = np.random.default_rng(seed)
    items, (users, wishes) = random.normal(size=(20, 3)), random.normal(size=(2, len(lengths), 3))
    liked, starts = random.integers(20, size=sum(lengths)), np.cumsum([0, *lengths])
    rejected = random.integers(20, size=(len(lengths), 5))
    found = Reflection(0.05, epochs, 0.2)(items, users, wishes, liked, starts, rejected)

    for at, history in enumerate(np.split(liked, starts[1:-1])):
        user = torch.tensor(users[at], requires_grad=True)
        for _ in range(epochs if len(history) else 0):
            scores = torch.tensor(items) @ (user + torch.tensor(wishes[at]))
            gaps = scores[history][:, None] - scores[rejected[at]]
            loss = -gaps.sigmoid().log().sum() + 0.2 * user.square().sum()
            user = user - 0.05 * torch.autograd.grad(loss, user)[0]
        assert found[at] == pytest.approx(user.detach().numpy(), abs=1e-6)
