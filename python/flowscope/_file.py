import hashlib
import os
import shutil
import uuid
from pathlib import Path
from typing import Any

from flowscope._context import current_scope

PIECE_BYTES = 1 << 20


class File:
    """A file as a value: known by its content, and kept with the run. It works wherever a path does."""

    def __init__(self, path: Path, kept: dict[str, Any] | None = None) -> None:
        self._path = path
        self._kept = kept

    @property
    def path(self) -> Path:
        """Where to read it. Once it belongs to a run, this is the run's read-only copy."""
        return self._path

    def text(self) -> str:
        return self._path.read_text(encoding="utf-8")

    def __fspath__(self) -> str:
        return str(self._path)

    __str__ = __fspath__

    def __repr__(self) -> str:
        return f"file({str(self._path)!r})"


def file(path: str | os.PathLike[str]) -> File:
    """A file as a value. Inside a run its content is fixed here; elsewhere, when a run first takes it."""
    absolute = Path(path).absolute()
    if not absolute.is_file():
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
    if value._kept is None or not kept_file(run_dir, value._kept).path.exists():
        value._kept = _copy(value.path, run_dir)
    value._path = kept_file(run_dir, value._kept).path
    return value._kept


def _copy(source: Path, run_dir: str) -> dict[str, Any]:
    draft = Path(run_dir, "files", f".{uuid.uuid4().hex}")
    draft.parent.mkdir(exist_ok=True)
    try:
        shutil.copyfile(source, draft)
        draft.chmod(source.stat().st_mode & 0o555)
        # The copy is what is hashed, since the source may still be changing.
        digest = hashlib.sha256()
        with draft.open("rb") as stream:
            while piece := stream.read(PIECE_BYTES):
                digest.update(piece)
            # After a power cut, a recorded result must not name a file that is empty.
            os.fsync(stream.fileno())
        data = {"name": source.name, "size": draft.stat().st_size, "hash": digest.hexdigest()}
        target = kept_file(run_dir, data).path
        target.parent.mkdir(exist_ok=True)
        draft.replace(target)
        return data
    finally:
        draft.unlink(missing_ok=True)
