"""`earmark relevancy`: the study, its statement and its files."""

import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from earmark.catalog.files import read_items
from earmark.catalog.interactions import Interactions
from earmark.cli import build
from earmark.errors import InputError
from earmark.research.relevancy import study as study_module
from earmark.research.relevancy.findings import findings
from earmark.research.relevancy.page import write_study
from earmark.research.relevancy.results import Change, Gain, Rule
from earmark.research.relevancy.study import COSTS, compare, run_study
from earmark.simulation.synthetic import planted
from earmark.training.job import Job
from earmark.training.tightening import open_shop


def relevancy(*flags):
    return CliRunner().invoke(build(), ["relevancy", *map(str, flags)], catch_exceptions=False)


def study_of(catalog, **options):
    return run_study(Job(catalog, Interactions.empty(len(catalog))), **options)


@pytest.fixture(scope="module")
def study():
    return study_of(planted(800, 1, 1)[0], test_items=150, shoppers=500)


def test_the_command_writes_every_table(shop_dir, tmp_path):
    out = tmp_path / "new" / "folder"
    files = "--items", shop_dir / "items.csv", "--interactions", shop_dir / "train.csv"
    result = relevancy(*files, "--out", out, "--shoppers", 300)
    figures = json.loads((out / "report.json").read_text("utf-8"))
    page = (out / "report.html").read_text("utf-8")

    assert result.stdout.splitlines() == figures["findings"]
    assert figures["test_items"] == 300
    assert len({(one["user_model"], one["representation"]) for one in figures["policies"]}) == 25
    population = [one for one in figures["costs"] if one["user_model"] == "AllUM"]
    assert [one["cost"] for one in population] == [-0.01, -0.02, -0.04, -0.08, -0.12]
    for rule in figures["fixed_policy"]:
        assert (rule["action"] == "suggest") == rule["state"]["CRS"].endswith("large")
    for one in figures["policies"]:
        assert f"{one['score']['reward']:.3f}" in page
    assert all(title in page for title in ("Policy Evaluation", "Policy Comparison", "<svg"))


def test_learning_stops_suggesting_to_the_unwilling_and_gains_by_it(study):
    for result in study.costs_of("UnwillUM"):
        assert result.learned.suggestions < 0.1 < result.fixed.suggestions
        assert result.gain.mean == pytest.approx(result.learned.reward - result.fixed.reward)
        assert result.gain.interval[0] > 0
    assert all(result.learned.suggestions > 0.5 for result in study.costs_of("WillUM"))


def test_the_seed_decides_the_study():
    catalog, _ = planted(200, 1, 1)
    first, again, other = (
        run_study(Job(catalog, Interactions.empty(200), seed=seed), 20, 60) for seed in (1, 1, 2)
    )
    assert first == again
    assert first.costs != other.costs


def test_no_test_row_is_learned_from(monkeypatch):
    catalog, rows = planted(120, 1, 1)
    rows = replace(rows.take([0] * 120), item_rows=np.arange(120))
    learned, tested = set(), set()

    def opening(job, settings):
        learned.update(job.interactions.item_rows.tolist())
        return open_shop(replace(job, interactions=Interactions.empty(120)), settings)

    def playing(shop, shoppers, trials, play=study_module.play_trials):
        shoppers = list(shoppers)
        tested.update(shopper.target for shopper in shoppers)
        return play(shop, shoppers, trials)

    monkeypatch.setattr(study_module, "open_shop", opening)
    monkeypatch.setattr(study_module, "play_trials", playing)
    run_study(Job(catalog, rows), 30, 10)
    assert (len(learned), len(tested), len(learned | tested)) == (108, 12, 120)


def test_policy_comparison_counts_learned_states_that_differ():
    def rule(action, tries, **more):
        return Rule({"PUA": "QF-execq", "CRS": "large", **more}, action, tries)

    richer = [
        rule("suggest", 100, ERS="small"),
        rule("execute", 300, ERS="medium"),
        rule("execute", 0, ERS="large"),
    ]
    assert compare(richer, [rule("execute", 420)]) == Change(states=2, changed=1, share=0.25)


def with_gains(study, gains):
    def changed(result):
        mean, p = gains.get((result.user_model, result.representation), (0, 1))
        return replace(result, gain=Gain(mean, (mean, mean), p))

    return " ".join(findings(replace(study, policies=list(map(changed, study.policies)))))


def test_the_statement_follows_the_tests(study):
    said = with_gains(
        study,
        {
            ("AllUM", "Rep2"): (0.02, 0.001),
            ("AllUM", "Rep4"): (0.01, 0.04),
            ("AllUM", "Rep3"): (0.5, 0.06),
            ("GUM", "Rep2"): (-0.01, 0.01),
        },
    )
    assert "the best feature to add is FTSugg" in said
    assert "FTSugg raises the reward for AllUM, and lowers the reward for GUM." in said
    assert "No user model shows a significant effect of ERS or NStages." in said
    assert "depends on the user model. Significant gains: 2 in 20 tests, and 1 after" in said
    assert "no added feature earns significantly more" in with_gains(study, {})


def test_a_file_name_stays_text(study, tmp_path):
    write_study(tmp_path, study, "<b>shop</b>.csv")
    assert "&lt;b&gt;shop" in (tmp_path / "report.html").read_text("utf-8")


def test_a_catalogue_that_fits_on_a_page_says_so(tmp_path):
    (tmp_path / "items.csv").write_text("id,name,colour\n1,Hat,red\n2,Cap,blue\n3,Fez,red\n")
    result = relevancy("--items", tmp_path / "items.csv", "--out", tmp_path)
    assert result.stdout.startswith("No feature can be judged")
    assert (tmp_path / "report.html").is_file()


def test_an_output_that_is_a_file_is_refused_and_kept(shop_dir, tmp_path):
    (out := tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="it is a file"):
        relevancy("--items", shop_dir / "items.csv", "--out", out)
    assert out.read_text() == "mine"


@pytest.mark.parametrize("name", ["entree", "books"])
def test_the_learned_policy_earns_at_least_the_fixed_one_on_real_catalogues(data_dir, name):
    study = study_of(read_items(data_dir / name / "items.csv")[0], shoppers=1000)
    results = study.costs_of("AllUM")
    assert [result.cost for result in results] == list(COSTS)
    assert all(result.gain.interval[1] >= 0 for result in results)
