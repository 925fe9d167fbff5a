"""Copies of served bundles by hash, so that a conversation outlives a retraining."""

import os
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path

from earmark.bundles import MANIFEST, bundle_hash, read_bundle
from earmark.dialogue.bundle import Bundle
from earmark.errors import BundleError

_PARTS = "*-" + "[0-9a-f]" * 12 + ".*"


class Archive:
    """A folder that all replicas share. A copy's modification time says when it was last served."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def admit(self, source: Path) -> Bundle:
        """Read a bundle, and make sure that there is a copy of it."""
        bundle = read_bundle(source)
        try:
            self._copy(source, bundle.hash)
        except OSError as error:
            raise BundleError(
                f"Cannot copy the bundle in {source} to {self.folder}: {error.strerror}. "
                "Name a folder that all replicas can write with --archive."
            ) from error
        return bundle

    def read(self, bundle: str) -> Bundle:
        return read_bundle(self.folder / bundle)

    def renew(self, bundle: str) -> bool:
        """Note that the bundle is being served. False if there is no copy."""
        try:
            os.utime(self.folder / bundle)
        except FileNotFoundError:
            return False
        return True

    def unserved(self, seconds: float) -> list[str]:
        """The copies that no replica has served for that long."""
        names = []
        for copy in self.folder.glob("*"):
            with suppress(FileNotFoundError):
                if copy.stat().st_mtime < time.time() - seconds:
                    names.append(copy.name)
        return names

    def drop(self, bundle: str) -> None:
        doomed = self._draft()
        with suppress(FileNotFoundError):
            (self.folder / bundle).rename(doomed)
        shutil.rmtree(doomed, ignore_errors=True)

    def _copy(self, source: Path, bundle: str) -> None:
        if self.renew(bundle):
            return
        draft = self._draft()
        draft.mkdir(parents=True)
        try:
            # Training replaces the manifest before it removes a part. So the parts are whole if
            # the manifest, copied last, is still the same.
            for path in (*source.glob(_PARTS), source / MANIFEST):
                with (
                    suppress(FileNotFoundError),
                    path.open("rb") as old,
                    (draft / path.name).open("wb") as new,
                ):
                    shutil.copyfileobj(old, new)
                    new.flush()
                    os.fsync(new.fileno())
            if bundle_hash(draft) != bundle:
                raise BundleError(f"The bundle in {source} was replaced while it was being read.")
            try:
                draft.rename(self.folder / bundle)
            except OSError:
                if not self.renew(bundle):  # Otherwise another replica was first.
                    raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _draft(self) -> Path:
        return self.folder / f"draft-{secrets.token_hex(8)}"
