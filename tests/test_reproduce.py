"""`earmark reproduce`, on a generated shop."""

import json
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from earmark.cli import build
from earmark.errors import InputError
from earmark.progress import Progress
from earmark.research.thesis.experiments import Measurements
from earmark.research.thesis.figures import WALK, _updates
from earmark.research.thesis.steps import Steps
from earmark.research.thesis.study import reproduce
from earmark.research.thesis.tables import verdict
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import summarise
from earmark.simulation.user import users_for
from earmark.training.job import Job
from earmark.training.pipeline import train_bundle

QUICK = {"epochs": 2, "dimensions": 8, "conversations": 64, "reflection_step": 0.01}
ROWS = 60


class Listener(Progress):
    """Keeps the names of the steps that begin, and can interrupt one."""

    def __init__(self, stop=None):
        self.begun, self.stop = [], stop

    def note(self, sentence):
        if sentence == f"{self.stop} ...":
            raise KeyboardInterrupt
        if sentence.endswith(" ..."):
            self.begun.append(sentence.removesuffix(" ..."))


def run(data, out, progress, rows=ROWS):
    return reproduce(
        data, out, questions="binary", conversations=rows, overrides=QUICK, progress=progress
    )


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("report")


@pytest.fixture(scope="module")
def attempts(shop_dir, out):
    """The steps of an interrupted run, and of the one that finished it."""
    first, second = Listener(stop="train-without-pre"), Listener()
    with pytest.raises(KeyboardInterrupt):
        run(shop_dir, out, first)
    run(shop_dir, out, second)
    return first.begun, second.begun


@pytest.fixture(scope="module")
def report(attempts, out):
    return json.loads((out / "report.json").read_text())


def test_an_interrupted_run_does_each_step_once(attempts, report):
    first, second = attempts
    assert second[0] == "train-without-pre"
    assert first + second == list(report["cpu_seconds"])


def test_the_figures_are_those_of_train_and_evaluate(report, shop_job, shop_test_rows):
    job = Job(shop_job.catalog, shop_job.interactions, shop_job.valid, "binary", overrides=QUICK)
    users = users_for(job.catalog, shop_test_rows, limit=ROWS)
    expected = summarise(simulate(train_bundle(job, "ear").engine(), users))
    ear = report["runs"]["ear"]
    assert ear["at"] == pytest.approx([expected["at"], *expected["at_interval"]])
    assert ear["sr15"] == pytest.approx([expected["sr15"], *expected["sr15_interval"]])
    assert ear["sr_by_turn"] == expected["sr_by_turn"]
    assert report["batch_agreement"] == 1
    assert report["runs"][WALK[-1]]["at"][0] < ear["at"][0]


def test_the_command_rewrites_the_page_from_finished_steps(report, shop_dir, out):
    (out / "report.html").unlink()
    flags = ["--data", shop_dir, "--out", out, "--questions", "binary", "--conversations", ROWS]
    flags += [f"--set={name}={value}" for name, value in QUICK.items()]
    result = CliRunner().invoke(build(), ["reproduce", *map(str, flags)])
    assert f"SR@15 {report['runs']['ear']['sr15'][0]:.3f}" in result.stdout
    assert json.loads((out / "report.json").read_text()) == report
    page = (out / "report.html").read_text()
    for part in ("Table 4.2", "Table 4.3", "Table 4.4", "Table 4.5", "Figure 4.1", "Figure 4.2"):
        assert part in page
    assert "0.429" in page
    assert "That is the one." in page


def test_another_sample_tests_again_and_trains_nothing(report, shop_dir, out, tmp_path):
    shutil.copytree(out, tmp_path, dirs_exist_ok=True)
    listener = Listener()
    assert run(shop_dir, tmp_path, listener, rows=2)["data"]["conversations"] == 2
    assert listener.begun == [name for name in report["cpu_seconds"] if name.startswith("test-")]


def test_a_step_is_done_again_after_damage_or_a_change(tmp_path):
    def value(data, inputs, fresh):
        return Steps(tmp_path, data, Progress()).value("step", inputs, lambda: fresh)

    assert [value("a", 1, 10), value("a", 1, 11), value("a", 2, 12)] == [10, 10, 12]
    assert value("b", 2, 13) == 13
    for fresh, file in enumerate(["value.json", "step.json"]):
        (tmp_path / "step" / file).write_text("7")
        assert value("b", 2, fresh) == fresh


def test_bad_updates_are_counted_by_user():
    counts = {"updates": [2, 2, 5, 0], "bad": [2, 1, 1, 0], "good": [0, 1, 4, 0]}
    found = _updates(Measurements([7, 7, 3, 9], updates=counts), np.array([0.9, 0.94, 0.5, 0.75]))
    bands = [(band["auc"], band["users"], band["bad"][0]) for band in found["bands"]]
    assert bands == [((0, 0.6), 1, 0.2), ((0.9, 0.95), 1, 0.75)]


@pytest.mark.parametrize(
    ("gap", "p", "word"), [(-1, 0.001, "holds"), (1, 0.001, "reversed"), (-1, 0.02, "not signif")]
)
def test_verdicts(gap, p, word):
    assert verdict({"difference": [gap, 0, 0], "p": p}, -1, "AT", 2).startswith(word)


def test_bad_input_is_refused_before_any_work(shop_dir, tmp_path):
    with pytest.raises(InputError, match=r"lacks items\.csv, train\.csv"):
        reproduce(tmp_path, tmp_path / "out")
    with pytest.raises(InputError, match="no setting 'state'"):
        reproduce(shop_dir, tmp_path / "out", overrides={"state": "ent"})
    with pytest.raises(InputError, match="Bad setting 'boldness'"):
        reproduce(shop_dir, tmp_path / "out", overrides={"boldness": "-1"})
    assert not (tmp_path / "out").exists()
    (tmp_path / "out").touch()
    with pytest.raises(InputError, match="Cannot write"):
        reproduce(shop_dir, tmp_path / "out")
