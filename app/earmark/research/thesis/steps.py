"""Steps whose results are kept on disk, so that an interrupted run goes on where it stopped."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson
import safetensors.numpy

from earmark.bundles import pack_tensors
from earmark.dialogue.strategies import Model
from earmark.progress import Progress
from earmark.research.report import write_file

Parts = dict[str, bytes]


class Steps:
    """A step is done again when its inputs differ from the recorded ones, or a file is damaged."""

    def __init__(self, folder: Path, inputs: object, progress: Progress) -> None:
        """`inputs` are the JSON values that every step depends on."""
        self._folder, self._inputs, self._progress = folder, inputs, progress
        self._records: dict[str, dict[str, Any]] = {}

    @property
    def cpu_seconds(self) -> dict[str, float]:
        """Of each step so far, in whichever run did it."""
        return {name: record["cpu_seconds"] for name, record in self._records.items()}

    def digest(self, name: str) -> str:
        """What a finished step took and gave, for the inputs of the steps that use it."""
        return _digest([self._records[name]["key"], self._records[name]["files"]])

    def value(self, name: str, inputs: object, compute: Callable[[], object]) -> Any:
        """A step that gives JSON values."""
        return orjson.loads(
            self._run(name, inputs, lambda: {"value.json": _json(compute())})["value.json"]
        )

    def model(self, name: str, inputs: object, compute: Callable[[], Model]) -> Model:
        def packed() -> Parts:
            model = compute()
            tensors = {
                f"{key}.safetensors": pack_tensors(one) for key, one in model.checkpoints.items()
            }
            return {"model.json": _json([model.settings, model.summary]), **tensors}

        parts = self._run(name, inputs, packed)
        settings, summary = orjson.loads(parts.pop("model.json"))
        checkpoints = {Path(part).stem: safetensors.numpy.load(one) for part, one in parts.items()}
        return Model(checkpoints, settings, summary)

    def _run(self, name: str, inputs: object, compute: Callable[[], Parts]) -> Parts:
        folder, key = self._folder / name, _digest([self._inputs, inputs])
        if found := _recall(folder, key):
            self._progress.note(f"{name}: done before")
            self._records[name], parts = found
            return parts
        self._progress.note(f"{name} ...")
        start = time.process_time()
        parts = compute()
        seconds = round(time.process_time() - start, 2)
        self._records[name] = {"key": key, "files": _digests(parts), "cpu_seconds": seconds}
        for part, content in {**parts, "step.json": _json(self._records[name])}.items():
            write_file(folder / part, content)
        return parts


def _recall(folder: Path, key: str) -> tuple[dict[str, Any], Parts] | None:
    try:
        record = orjson.loads((folder / "step.json").read_bytes())
        parts = {part: (folder / part).read_bytes() for part in record["files"]}
        return (
            (record, parts) if (record["key"], record["files"]) == (key, _digests(parts)) else None
        )
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_SORT_KEYS)


def _digest(value: object) -> str:
    return hashlib.sha256(_json(value)).hexdigest()


def _digests(parts: Parts) -> dict[str, str]:
    return {part: hashlib.sha256(content).hexdigest() for part, content in parts.items()}
