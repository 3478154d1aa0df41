"""Imports users' modules and finds their definitions. Each refusal names the cause, the interpreter and the fix."""

import contextlib
import difflib
import functools
import gc
import importlib
import os
import shlex
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from flowscope._code import CLOSURES, closures, split_module
from flowscope._errors import TaskFailed
from flowscope._link import Message
from flowscope._spans import record_spans
from flowscope._task import Task
from flowscope._values.encode import describe

BUILT_IN = "flowscope:built-in"
OBJECTS_PER_COLLECTION = 1_000_000
#: Packages that are installed under another name than they are imported by.
DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "yaml": "pyyaml",
    "PIL": "pillow",
    "cv2": "opencv-python",
    "Bio": "biopython",
}


def load(module: str) -> Message:
    """The fields of the `loaded` message."""
    if module in (BUILT_IN, CLOSURES):
        return {}
    root, name = split_module(module)
    try:
        with _rare_collections():
            _refuse_if_shadowed(root, name, importlib.import_module(name))
            record_spans()
    except TaskFailed as error:
        return {"error": describe(error)}
    except BaseException as cause:
        failure = describe(TaskFailed("submission", _explain(root, name, cause)))
        return {"error": failure | {"stack": describe(cause).get("stack")}}
    return {}


def find_definition(code: Message, kind: str) -> Any:
    if code["module"] == CLOSURES:
        return closures[code["ordinal"]]
    module = sys.modules[split_module(code["module"])[1]]
    name, wanted = code["name"], "function" if kind == "task" else "class"
    try:
        found: Any = functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        own = [
            key for key, item in vars(module).items() if getattr(item, "__module__", "") == module.__name__
        ]
        close = difflib.get_close_matches(name, own, 1)
        fix = f'Did you mean "{close[0]}"?' if close else f"It defines: {', '.join(own) or 'nothing'}."
        message = (
            f'{module.__file__} has no {wanted} "{name}" at its top level, as {_interpreter()} imports it.'
        )
        raise TaskFailed("submission", f"{message} {fix}") from None
    if not (callable(found) if kind == "task" else isinstance(found, type)):
        what = f'"{name}" in {module.__file__} is a {type(found).__name__} in {_interpreter()}'
        raise TaskFailed("submission", f"{what}. Name a {wanted}.")
    return found._body if isinstance(found, Task) else found


@contextlib.contextmanager
def _rare_collections() -> Iterator[None]:
    """Libraries make many objects as they load, and keep them. Collecting among those takes a quarter of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        if gc.get_threshold()[0] == OBJECTS_PER_COLLECTION:
            gc.set_threshold(*usual)


def _refuse_if_shadowed(root: str, name: str, module: ModuleType) -> None:
    meant = _file_of(root, name)
    found = getattr(module, "__file__", None)
    if os.path.exists(meant) and found != meant:
        message = f'{_interpreter()} already has a module "{name}", {found or "which is built in"}.'
        raise TaskFailed("submission", f"{message} Give {meant} another name.")


def _explain(root: str, name: str, cause: BaseException) -> str:
    failed = f"{_interpreter()} could not import {name}"
    if isinstance(cause, ModuleNotFoundError) and f"{name}.".startswith(f"{cause.name}."):
        return (
            f"{failed}: there is no file {_file_of(root, name)}. Give its path from the file that names it."
        )
    if isinstance(cause, ModuleNotFoundError) and cause.name:
        top = cause.name.split(".")[0]
        if os.path.exists(_file_of(root, f"{name.rpartition('.')[0]}.{top}")) and "." in name:
            return f"{failed}: {cause}. Its folder has an __init__.py, so write: from . import {top}"
        return f"{failed}: {cause}. {advice_on_missing(top)}"
    if isinstance(cause, SyntaxError):
        place = f"{cause.filename}, line {cause.lineno}"
        return f"{failed}: {type(cause).__name__} in {place}: {cause.msg}. Mend it, and try again."
    if isinstance(cause, SystemExit):
        return f'{failed}: its top level called sys.exit. Put a script\'s code under `if __name__ == "__main__":`.'
    raised = f"{type(cause).__name__}: {cause}".removesuffix(".")
    return f"{failed}: its top level raised {raised}. Mend it, and try again."


def advice_on_missing(module: str) -> str:
    top = module.split(".")[0]
    install = f"{shlex.quote(sys.executable)} -m pip install {DISTRIBUTIONS.get(top, top)}"
    return f"Choose an interpreter that has it with --python, or install it: {install}"


def _file_of(root: str, name: str) -> str:
    return os.path.join(root, *name.split(".")) + ".py"


def _interpreter() -> str:
    return f"Python {sys.version.split()[0]} ({sys.executable})"
