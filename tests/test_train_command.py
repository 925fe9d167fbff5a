"""`earmark train` and `earmark evaluate`, as processes."""

import json
import subprocess
import sys

import pytest

from earmark.bundles import read_bundle, write_bundle
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import summarise
from earmark.simulation.user import Temper, users_for


def earmark(*arguments, cwd=None, python=()):
    command = [sys.executable, *python, "-m", "earmark", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_a_recipe_gives_the_same_bundle_as_the_library(shop_dir, shop_bundle, tmp_path):
    recipe = 'items = "items.csv"\ninteractions = "train.csv"\nvalid = "valid.csv"\nseed = 9\n'
    (tmp_path / "shop.toml").write_text(recipe)
    done = earmark("train", "--recipe", "shop.toml", "--data", shop_dir, "--seed", 0, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert "Learning tastes" in done.stderr
    expected = write_bundle(shop_bundle, tmp_path / "expected").hash
    assert read_bundle(tmp_path / "models" / "default").hash == expected


def test_a_catalogue_alone_trains_without_torch(shop_dir, tmp_path):
    flags = ["--items", shop_dir / "items.csv", "--out", tmp_path]
    done = earmark("train", *flags, python=["-X", "importtime"])
    assert done.returncode == 0
    assert "numpy" in done.stderr and "torch" not in done.stderr.replace(str(tmp_path), "")


def test_evaluate_prints_the_simulation_s_figures(shop_dir, shop_model, shop_test_rows, tmp_path):
    flags = ["--noise", 0.1, "--skip", 0.3, "--patience", 1, "--report", tmp_path / "report.html"]
    done = earmark(
        "evaluate", "--model", shop_model, "--test", shop_dir / "test.csv", "--json", *flags
    )
    bundle = read_bundle(shop_model)
    users = users_for(bundle.catalog, shop_test_rows, (Temper(0.1, 0.3, 1),))
    figures = json.loads(done.stdout)
    assert figures == summarise(simulate(bundle.engine(), users))
    assert figures["conversations"] == 300
    assert f"{figures['sr15']:.3f}" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train", "--items"),
        ("train --items nothing.csv", "nothing.csv"),
        ("train --items {shop}/items.csv --interactions {shop}/items.csv", "user"),
        ("train --items {shop}/items.csv --id-column sku", "sku"),
        ("train --items {shop}/items.csv --valid {shop}/valid.csv", "--interactions"),
        ("train --items {shop}/items.csv --strategy best", "Unknown strategy 'best'"),
        ("train --items {shop}/items.csv --set depth=3", "'depth'"),
        ("train --items {shop}/items.csv --out {shop}/items.csv/bundle", "not a folder"),
        ("train --recipe {shop}/items.csv", "not TOML"),
        ("evaluate --model {shop} --test {shop}/test.csv", "manifest.json"),
        ("evaluate --model {model} --test nothing.csv", "nothing.csv"),
        ("evaluate --model {model} --test {shop}/test.csv --patience 2", "--skip"),
        ("evaluate --model {model} --test {shop}/test.csv --report no/where.html", "report"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(
    arguments, cause, shop_dir, shop_model, tmp_path
):
    done = earmark(*arguments.format(shop=shop_dir, model=shop_model).split(), cwd=tmp_path)
    last = done.stderr.splitlines()[-1]
    assert (done.returncode, done.stdout) == (1, "")
    assert last.startswith("Error: ") and cause in last
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())
