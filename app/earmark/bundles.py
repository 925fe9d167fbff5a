"""Bundles on disk: a JSON manifest beside JSON and safetensors files. Nothing is unpickled.

Each file is named after its content, and the manifest is replaced last. So a folder holds a whole
bundle at every moment, even while it is written again and even when it is a mounted volume.
"""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import orjson
import safetensors.numpy
from pydantic import BaseModel, Field, ValidationError
from scipy.sparse import csr_array

from earmark.arrays import Tensors
from earmark.catalog.catalog import Catalog, Facet
from earmark.catalog.interactions import Interactions
from earmark.catalog.vocabulary import Vocabulary
from earmark.dialogue.bundle import Bundle
from earmark.dialogue.phrasebook import Phrasebook
from earmark.dialogue.strategies import STRATEGIES, Model
from earmark.disk import write_whole
from earmark.errors import BundleError
from earmark.upgrades import upgraded

FORMAT = 2
MANIFEST = "manifest.json"
_CHECKPOINT = ".safetensors"
_LAYOUT = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY


class _Header(BaseModel):
    """What every format's manifest begins with."""

    kind: Literal["earmark-bundle"]
    format: int


class _Manifest(_Header):
    strategy: str
    settings: dict[str, Any]
    summary: dict[str, Any]
    origin: dict[str, Any]
    checkpoints: list[str]
    files: dict[
        Annotated[str, Field(pattern=r"^[a-z_]+\.[a-z]+$")],
        Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")],
    ]
    """Each part's SHA-256."""
    checksum: str = ""
    """The SHA-256 of the other fields."""

    def digest(self) -> str:
        fields = self.model_dump(exclude={"checksum"})
        return _sha256(orjson.dumps(fields, option=_LAYOUT))

    def path(self, folder: Path, part: str) -> Path:
        return folder / part.replace(".", f"-{self.files[part][:12]}.")


def bundle_hash(folder: Path) -> str:
    """The hash of the bundle in a folder, from its manifest alone."""
    return _read_manifest(folder).checksum


def check_destination(folder: Path) -> None:
    """Refuse, before any long work, a place where a bundle cannot be written without loss."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise BundleError(f"Cannot write a bundle to {folder}: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK):
        raise BundleError(f"Cannot write a bundle to {folder}: {nearest} is not writable.")
    if (folder / MANIFEST).exists() and b"earmark-bundle" not in _read_file(folder / MANIFEST):
        raise BundleError(
            f"{folder} holds a {MANIFEST} that is not a bundle's. Name another folder."
        )


def write_bundle(bundle: Bundle, folder: Path) -> Bundle:
    """Write a bundle, replacing the one in the folder. Returns it with its hash."""
    check_destination(folder)
    parts = _pack(bundle)
    manifest = _Manifest(
        kind="earmark-bundle",
        format=FORMAT,
        strategy=bundle.strategy,
        settings=dict(bundle.model.settings),
        summary=dict(bundle.model.summary),
        origin=dict(bundle.origin),
        checkpoints=sorted(bundle.model.checkpoints),
        files={part: _sha256(content) for part, content in parts.items()},
    )
    manifest.checksum = manifest.digest()
    try:
        old = _read_manifest(folder)
        outdated = {old.path(folder, part) for part in old.files}
    except BundleError:
        outdated = set()
    try:
        for part, content in parts.items():
            write_whole(manifest.path(folder, part), content)
            outdated.discard(manifest.path(folder, part))
        write_whole(folder / MANIFEST, orjson.dumps(manifest.model_dump(), option=_LAYOUT))
        for path in outdated:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise BundleError(f"Cannot write a bundle to {folder}: {error.strerror}.") from error
    return replace(bundle, hash=manifest.checksum)


def read_bundle(folder: Path) -> Bundle:
    """Read a bundle, checking every file against the manifest."""
    manifest = _read_manifest(folder)
    if manifest.strategy not in STRATEGIES:
        raise BundleError(f"The bundle in {folder} has an unknown strategy, {manifest.strategy!r}.")

    def part(name: str) -> bytes:
        content = _read_file(manifest.path(folder, name))
        if _sha256(content) != manifest.files[name]:
            raise BundleError(
                f"The bundle in {folder} is damaged: {manifest.path(folder, name).name} does not "
                "match its checksum. Copy or train it again."
            )
        return content

    def tensors(name: str) -> Tensors:
        return safetensors.numpy.load(part(name + _CHECKPOINT))

    catalog = _unpack_catalog(orjson.loads(part("catalog.json")), tensors("catalog"))
    rows = tensors("histories")
    users = Vocabulary(orjson.loads(part("users.json")))
    checkpoints = upgraded({name: tensors(name) for name in manifest.checkpoints}, manifest.format)
    return Bundle(
        strategy=manifest.strategy,
        model=Model(checkpoints, manifest.settings, manifest.summary),
        catalog=catalog,
        histories=Interactions(users, rows["users"], rows["items"], rows["weights"], len(catalog)),
        phrasebook=Phrasebook.model_validate_json(part("phrasebook.json")),
        origin=manifest.origin,
        hash=manifest.checksum,
    )


def _read_manifest(folder: Path) -> _Manifest:
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise BundleError(f"No bundle in {folder}: {cause}. `earmark train` writes one.")
    content = _read_file(folder / MANIFEST)
    try:
        if not 1 <= (version := _Header.model_validate_json(content).format) <= FORMAT:
            raise BundleError(
                f"The bundle in {folder} has format version {version}, and this release reads "
                f"versions 1 to {FORMAT}. Upgrade Earmark, or train the bundle again."
            )
        manifest = _Manifest.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([MANIFEST, *map(str, first["loc"]), first["msg"]])
        raise BundleError(f"The bundle in {folder} is damaged: {cause}.") from error
    if manifest.checksum != manifest.digest():
        raise BundleError(f"The bundle in {folder} is damaged: {MANIFEST} was changed.")
    return manifest


def _pack(bundle: Bundle) -> dict[str, bytes]:
    catalog, histories = bundle.catalog, bundle.histories
    words = {
        "items": catalog.items.ids,
        "names": catalog.names,
        "facets": catalog.facets,
        "attributes": catalog.attributes.ids,
        "numbers": list(catalog.numbers),
        "details": catalog.details,
        "deleted": sorted(catalog.deleted),
    }
    arrays: dict[str, Tensors] = {
        **bundle.model.checkpoints,
        "catalog": {
            "facet_of": catalog.facet_of,
            "starts": catalog.matrix.indptr,
            "held": catalog.matrix.indices,
            "hidden": catalog.hidden,
            **{f"numbers.{at}": column for at, column in enumerate(catalog.numbers.values())},
        },
        "histories": {
            "users": histories.user_rows,
            "items": histories.item_rows,
            "weights": histories.weights,
        },
    }
    return {
        "catalog.json": orjson.dumps(words, option=orjson.OPT_SERIALIZE_NUMPY),
        "users.json": orjson.dumps(histories.users.ids),
        "phrasebook.json": bundle.phrasebook.model_dump_json().encode(),
        **{name + _CHECKPOINT: pack_tensors(tensors) for name, tensors in arrays.items()},
    }


def pack_tensors(tensors: Tensors) -> bytes:
    """The bytes of a safetensors file."""
    return safetensors.numpy.save({key: np.array(one, order="C") for key, one in tensors.items()})


def _unpack_catalog(words: dict[str, Any], arrays: Tensors) -> Catalog:
    shape = (len(words["items"]), len(words["attributes"]))
    ones = np.ones(len(arrays["held"]), np.float32)
    return Catalog(
        items=Vocabulary(words["items"]),
        names=words["names"],
        facets=tuple(
            Facet(one["name"], one["kind"], tuple(one["values"]), tuple(one["edges"]))
            for one in words["facets"]
        ),
        attributes=Vocabulary(words["attributes"]),
        facet_of=arrays["facet_of"],
        matrix=csr_array((ones, arrays["held"], arrays["starts"]), shape=shape),
        hidden=arrays["hidden"],
        numbers={name: arrays[f"numbers.{at}"] for at, name in enumerate(words["numbers"])},
        details=words["details"],
        deleted=frozenset(words["deleted"]),
    )


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BundleError(f"Cannot read the bundle's file {path}: {error.strerror}.") from error


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
