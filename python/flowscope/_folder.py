"""What a folder holds, as a value. engine/values/folder.ts must list and hash it the same way."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

#: A path from the folder's top, and where that file's content is. A folder's path ends in `/`, and it has none.
Entry = tuple[str, Path | None]


def list_folder(folder: Path) -> list[Entry]:
    """Each folder comes before what it holds. A link stands for what it leads to, which must be in the folder too."""
    top = folder.resolve()

    def refusal(name: str, reason: str) -> OSError:
        return OSError(f'The folder {folder} cannot be kept, since "{name}" in it {reason}')

    def visit(real: Path, prefix: str, above: list[Path]) -> Iterator[Entry]:
        for location in real.iterdir():
            name = prefix + location.name
            printable = name.encode(errors="replace").decode()
            if printable != name:
                raise refusal(printable, "has a name that is not UTF-8. Rename it.")
            if not location.exists():
                raise refusal(name, "is a link that leads nowhere. Remove the link.")
            source = location.resolve()
            if not source.is_relative_to(top):
                raise refusal(
                    name,
                    f"is a link that leads outside it, to {source}. Remove the link, or put a copy there.",
                )
            if source.is_file():
                yield name, source
                continue
            if not source.is_dir():
                raise refusal(name, "is neither a file nor a folder. Remove it.")
            if source in above:
                raise refusal(name, "is a link to a folder that holds it. Remove the link.")
            yield f"{name}/", None
            yield from visit(source, f"{name}/", [*above, source])

    return sorted(visit(top, "", [top]), key=lambda entry: entry[0].encode())


def hash_entries(hashes: dict[str, str]) -> str:
    """docs/protocol.md gives the bytes that are hashed."""
    listed = "".join(f"{name}\0{content}\0" for name, content in hashes.items())
    return hashlib.sha256(f"folder\0{listed}".encode()).hexdigest()
