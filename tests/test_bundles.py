import json
import os

import pytest

from earmark.bundles import bundle_hash, read_bundle, write_bundle
from earmark.catalog.edits import Delete, Put, edited
from earmark.errors import BundleError
from tests.tables import catalog_of, flat_bundle
from tests.test_edits import BASE, everything


@pytest.fixture
def folder(shop_bundle, tmp_path):
    write_bundle(shop_bundle, tmp_path)
    return tmp_path


def test_a_catalogue_comes_back_whole(tmp_path):
    catalog = edited(BASE, [Put("é", "É", {"fit": ["a:b"]}, {"url": "u"}), Delete("b")])
    written = write_bundle(flat_bundle(catalog), tmp_path / "new" / "folder")
    read = read_bundle(tmp_path / "new" / "folder")
    assert everything(read.catalog) == everything(catalog)
    assert read.hash == written.hash == bundle_hash(tmp_path / "new" / "folder")


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:-1] + b"!", None])
def test_damage_to_any_file_is_named(folder, damage):
    for path in sorted(folder.iterdir()):
        content = path.read_bytes()
        path.write_bytes(damage(content)) if damage else path.unlink()
        with pytest.raises(BundleError, match=path.name):
            read_bundle(folder)
        path.write_bytes(content)


@pytest.mark.parametrize(
    ("change", "cause"), [({"format": 99}, "format version 99"), ({"settings": {}}, "was changed")]
)
def test_a_changed_manifest_is_refused(folder, change, cause):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(BundleError, match=cause):
        read_bundle(folder)


def test_writing_again_removes_the_old_bundle_s_files_and_no_others(folder):
    (folder / "notes.txt").write_text("mine")
    count = len(list(folder.iterdir()))
    write_bundle(flat_bundle(catalog_of({"a": []})), folder)
    assert len(list(folder.iterdir())) == count
    assert (folder / "notes.txt").read_text() == "mine"
    assert read_bundle(folder).catalog.items.ids == ["a"]


@pytest.mark.parametrize("files_written", range(8))
def test_a_write_that_fails_leaves_the_old_bundle(folder, monkeypatch, files_written):
    before, sync, calls = bundle_hash(folder), os.fsync, iter(range(files_written))

    def fill_the_disk(file):
        if next(calls, None) is None:
            raise OSError(28, "No space left on device")
        sync(file)

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(BundleError, match="No space left"):
        write_bundle(flat_bundle(BASE), folder)
    assert read_bundle(folder).hash == before


def test_someone_else_s_manifest_is_not_overwritten(shop_bundle, tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "a web app"}')
    with pytest.raises(BundleError, match="not a bundle's"):
        write_bundle(shop_bundle, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["manifest.json"]
