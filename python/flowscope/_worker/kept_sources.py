"""Imports users' files from the run's own copies, so that an edit changes no worker that starts later.

The first process to want a file makes the copy, and all others read that. engine/loading/python-sources.ts
makes the same copies, under the same names.
"""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
import linecache
import os
import sys
import uuid
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from flowscope._link import Message

PACKAGE = str(Path(__file__).parents[1])


class KeptSources(MetaPathFinder):
    def __init__(self, setup: Message) -> None:
        self._root: str = setup["root"]
        self._paths: list[str] = setup["paths"]
        self._workspace: str = setup["workspace"]
        self._folder = Path(setup["codeDir"])
        #: The SHA-256 of each file that has been imported, by its path from the workspace.
        self.imported: dict[str, str] = {}

    def install(self) -> None:
        sys.path[:0] = dict.fromkeys([self._root, *self._paths])
        # Last, so that a folder of the workspace hides no installed package.
        sys.path.append(self._workspace)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec is None or spec.origin is None:
            return self._find_removed(name, path or sys.path) or spec
        file = Path(os.path.abspath(spec.origin))
        # `target` is for a reload, which asks for the file as it is now.
        if type(spec.loader) is not SourceFileLoader or _is_installed(file) or target is not None:
            return spec
        if any(map(file.is_relative_to, (self._root, *self._paths, self._workspace))):
            spec.loader = KeptLoader(name, spec.origin, self)
        else:
            # A library under development may be large, so it keeps its bytecode. A resume still names its edits.
            self._note(str(file), file.read_bytes())
        return spec

    def read(self, file: str) -> bytes:
        copy = self._copy_of(file)
        if not copy.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            draft = copy.with_name(f".{uuid.uuid4().hex}")
            try:
                draft.write_bytes(Path(file).read_bytes())
                # A link, since that fails if another worker was first.
                with contextlib.suppress(FileExistsError):
                    os.link(draft, copy)
            finally:
                draft.unlink(missing_ok=True)
        data = copy.read_bytes()
        self._note(file, data)
        return data

    def _note(self, file: str, data: bytes) -> None:
        self.imported[os.path.relpath(file, self._workspace)] = hashlib.sha256(data).hexdigest()

    def _copy_of(self, file: str) -> Path:
        mark = hashlib.sha256(os.fsencode(os.path.abspath(file))).hexdigest()[:8]
        return self._folder / f"{Path(file).stem}-{mark}.source.py"

    def _find_removed(self, name: str, folders: Sequence[str]) -> ModuleSpec | None:
        for folder in folders:
            stem = os.path.join(folder, name.rpartition(".")[2])
            for file in (os.path.join(stem, "__init__.py"), f"{stem}.py"):
                if self._copy_of(file).exists():
                    return importlib.util.spec_from_file_location(
                        name, file, loader=KeptLoader(name, file, self)
                    )
        return None


def _is_installed(file: Path) -> bool:
    """An environment may be inside the workspace. A task's own folder is, and what is written there is no source."""
    inside = {"site-packages", "dist-packages", ".flowscope"} & set(file.parts)
    return bool(inside) or any(map(file.is_relative_to, (PACKAGE, os.path.dirname(os.__file__))))


class KeptLoader(SourceFileLoader):
    """The code bears the user's own path. No bytecode is cached, since a cache goes by that file's time."""

    def __init__(self, name: str, path: str, sources: KeptSources) -> None:
        super().__init__(name, path)
        self._sources = sources

    def get_code(self, fullname: str) -> CodeType:
        data = self._sources.read(self.path)
        code = compile(data, self.path, "exec", dont_inherit=True)
        # With no time, the entry is never checked against the disk: a traceback shows the lines that ran.
        lines = [f"{line}\n" for line in importlib.util.decode_source(data).split("\n")]
        linecache.cache[self.path] = (len(data), None, lines, self.path)
        return code
