"""What the kernel of a Flowscope notebook sets. Elsewhere these stay as they are."""

from collections.abc import Callable
from pathlib import Path

#: The window's workspace. The current folder is the notebook's, which may be another.
workspace: Path | None = None
#: Called when a key has found a run that other code or settings made.
on_old_run: Callable[[], None] | None = None
