"""`earmark train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from earmark.cli.files import FileOptions, with_file_options


@with_file_options
def train(
    items: Annotated[Path | None, Option(help="The catalogue.")] = None,
    interactions: Annotated[Path | None, Option(help="Who liked which item.")] = None,
    valid: Annotated[
        Path | None, Option(help="Validation rows. Without them, some are held out.")
    ] = None,
    db: Annotated[
        str | None,
        Option(metavar="URL", help="Also learn from a server's interactions, edits and erasures."),
    ] = None,
    out: Annotated[
        Path | None, Option(help="The bundle's folder.", show_default="models/default")
    ] = None,
    strategy: Annotated[
        str | None,
        Option(
            help="earmark, ear, crm, max-entropy, abs-greedy or tightening.", show_default="earmark"
        ),
    ] = None,
    questions: Annotated[
        Literal["auto", "binary", "enumerated"] | None,
        Option(help="Yes/no questions, lists of options, or either.", show_default="auto"),
    ] = None,
    seed: Annotated[int | None, Option(min=0, max=2**32 - 1, show_default="0")] = None,
    phrasebook: Annotated[
        Path | None, Option(help="Your own wording and synonyms, as TOML.")
    ] = None,
    setting: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="One of the strategy's settings. Repeatable."),
    ] = None,
    recipe: Annotated[Path | None, Option(help="A TOML file of these flags.")] = None,
    data: Annotated[Path, Option(help="The folder that a recipe's files lie in.")] = Path(),
    device: Annotated[Literal["cpu", "cuda"], Option(help="Where embeddings are trained.")] = "cpu",
    *,
    files: FileOptions,
) -> None:
    """Turn a catalogue, and any interactions, into a bundle that can be served."""
    from earmark.bundles import check_destination, write_bundle
    from earmark.cli.console import ConsoleProgress
    from earmark.dialogue.phrasebook import read_phrasebook
    from earmark.dialogue.strategies import entry
    from earmark.training.inputs import read_job
    from earmark.training.pipeline import train_bundle
    from earmark.training.recipe import Recipe, parse_settings, read_recipe

    flags = {
        "items": items,
        "interactions": interactions,
        "valid": valid,
        "out": out,
        "strategy": strategy,
        "questions": questions,
        "seed": seed,
    }
    plan = read_recipe(recipe, data) if recipe else Recipe()
    given = {name: value for name, value in flags.items() if value is not None}
    plan = plan.model_copy(
        update={**given, "settings": plan.settings | parse_settings(setting or [])}
    )
    entry(plan.strategy)
    check_destination(plan.out)
    words = read_phrasebook(phrasebook) if phrasebook else None

    progress = ConsoleProgress()
    job = read_job(plan, files, progress, device)
    origin: dict[str, Any] = {}
    if db is not None:
        from earmark.store.learning import with_live_data

        job, origin = with_live_data(job, db)
    write_bundle(replace(train_bundle(job, plan.strategy, words), origin=origin), plan.out)
    progress.note(f"Wrote {plan.out}. Serve it with: earmark serve --model {plan.out}")
