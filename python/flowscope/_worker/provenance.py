import contextlib
import os
import re
import sys
from collections.abc import Callable

from flowscope._link import Message
from flowscope._worker.kept_sources import KeptSources

METADATA_FOLDER = re.compile(r"(?P<name>[^-]+)-(?P<version>[^-]+?)(-py.*)?\.(dist|egg)-info")


class Provenance:
    """Tells the run of this interpreter, once, and of each of the user's files that it imports."""

    def __init__(self, sources: KeptSources) -> None:
        self._sources = sources
        self._reported: int | None = None

    def report(self, send: Callable[[Message], None]) -> None:
        if self._reported == len(self._sources.imported):
            return
        imported = dict(self._sources.imported)
        note: Message = {"t": "provenance", "sources": imported}
        if self._reported is None:
            version = sys.version.split()[0]
            note["interpreter"] = {"path": sys.executable, "version": version, "packages": _packages()}
        self._reported = len(imported)
        send(note)


def _packages() -> dict[str, str]:
    """From the names of folders: importlib.metadata opens a file for each, which is slow on a cluster."""
    found: dict[str, str] = {}
    for folder in sys.path:
        with contextlib.suppress(OSError):
            for match in filter(None, map(METADATA_FOLDER.fullmatch, os.listdir(folder))):
                found.setdefault(match["name"].lower().replace("_", "-"), match["version"])
    return dict(sorted(found.items()))
