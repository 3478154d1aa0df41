import hashlib
import os
import shutil
import uuid
from pathlib import Path
from typing import Any

from flowscope._context import current_scope
from flowscope._folder import hash_entries, list_folder

PIECE_BYTES = 1 << 20


class File:
    """A file or a folder as a value: known by its content, and kept with the run. It works wherever a path does."""

    def __init__(self, path: Path, kept: dict[str, Any] | None = None) -> None:
        self._path = path
        self._kept = kept

    @property
    def path(self) -> Path:
        """Where to read it. Once it belongs to a run, this is the run's read-only copy."""
        return self._path

    def text(self) -> str:
        if self._path.is_dir():
            raise IsADirectoryError(
                f"{self._path} is a folder, which has no text. Read the files under its path."
            )
        if self._kept and not self._path.exists():
            raise FileNotFoundError(
                f"The recorded file {self._path} is missing. Restore it from a copy of the run's folder, or resume with --rerun and the uid of the work that made it."
            )
        return self._path.read_text(encoding="utf-8")

    def __fspath__(self) -> str:
        return str(self._path)

    __str__ = __fspath__

    def __repr__(self) -> str:
        return f"file({str(self._path)!r})"


def file(path: str | os.PathLike[str]) -> File:
    """A file or a folder as a value. Inside a run its content is fixed here; elsewhere, when a run first takes it."""
    absolute = Path(path).absolute()
    if absolute.name == "..":
        absolute = absolute.resolve()
    if not absolute.is_file() and not absolute.is_dir():
        raise FileNotFoundError(
            f'There is no file at {absolute}. For one beside your code, use file(Path(__file__).with_name("name")).'
        )
    value = File(absolute)
    scope = current_scope.get()
    if scope is not None:
        keep(value, scope.run_dir)
    return value


def kept_file(run_dir: str, data: dict[str, Any]) -> File:
    return File(Path(run_dir, "files", Path(data["hash"]).name, Path(data["name"]).name), data)


def keep(value: File, run_dir: str) -> dict[str, Any]:
    """Gives the run its own copy, and gives the file's name, size and hash."""
    target = kept_file(run_dir, value._kept).path if value._kept else None
    # Where the run has lost its copy the value still says which content it was, and a replay finds its calls by that.
    if value._kept is None or target is None or not (value.path == target or target.exists()):
        value._kept = _copy(value.path, run_dir)
    value._path = kept_file(run_dir, value._kept).path
    return value._kept


def _copy(source: Path, run_dir: str) -> dict[str, Any]:
    # Named as the engine names its drafts, so that a fork passes over it.
    draft = Path(run_dir, "files", f".{uuid.uuid4()}.draft")
    draft.parent.mkdir(exist_ok=True)
    try:
        measure = _copy_folder(source, draft) if source.is_dir() else _copy_file(source, draft)
        data = {"name": source.name, **measure}
        target = kept_file(run_dir, data).path
        target.parent.mkdir(exist_ok=True)
        try:
            draft.replace(target)
        except OSError:
            # A rename cannot replace a folder, and the run may have this one already.
            if not target.is_dir():
                raise
        return data
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def _copy_file(source: Path, target: Path) -> dict[str, Any]:
    shutil.copyfile(source, target)
    target.chmod(source.stat().st_mode & 0o555)
    # The copy is what is hashed, since the source may still be changing.
    digest = hashlib.sha256()
    with target.open("rb") as stream:
        while piece := stream.read(PIECE_BYTES):
            digest.update(piece)
        # After a power cut, a recorded result must not name a file that is empty.
        os.fsync(stream.fileno())
    return {"size": target.stat().st_size, "hash": digest.hexdigest()}


def _copy_folder(source: Path, target: Path) -> dict[str, Any]:
    """Its folders stay writable, or nobody could delete the run."""
    if target.resolve().is_relative_to(source.resolve()):
        raise OSError(
            f"The folder {source} cannot be kept, since it holds the run itself. Name a folder inside it."
        )
    entries = list_folder(source)
    target.mkdir()
    size = 0
    hashes = {}
    for name, content in entries:
        if content is None:
            (target / name).mkdir()
            hashes[name] = ""
        else:
            measure = _copy_file(content, target / name)
            size += measure["size"]
            hashes[name] = measure["hash"]
    return {"size": size, "hash": hash_entries(hashes), "folder": True}
