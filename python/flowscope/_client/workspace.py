"""Lists, opens and starts the runs of a workspace."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flowscope._client import notebook
from flowscope._client.installation import find_engine
from flowscope._client.requests import launch, launch_fields, request
from flowscope._client.row_reader import RowReader
from flowscope._client.run import Run
from flowscope._context import current_scope
from flowscope._link import Message

StrPath = str | os.PathLike[str]


def list_runs(*, where: str | None = None, workspace: StrPath | None = None) -> list[dict[str, Any]]:
    """A row for each run, newest first, with the columns `setting.NAME` and `metric.NAME` for `pandas.DataFrame`.

    `where` is the run table's filter, such as `"tag=paper loss<0.5"`. The default workspace is that of the calling
    run or of the Flowscope notebook, or else the current folder.
    """
    if where is not None and not isinstance(where, str):
        raise TypeError(f'list_runs() needs text as where, such as "status=done", and got {where!r}.')
    folder = _workspace(workspace)
    listed = request(find_engine(folder), "list", workspace=str(folder), where=where)
    return [_run_row(row) for row in listed]


def open_run(id: str | None = None, *, workspace: StrPath | None = None, unpickle: bool = False) -> Run:
    """`id` may also be a unique prefix, or `"last"`. With none, a run's own code gets that run.

    With `unpickle`, values come as their own classes. That runs code which the record names, so it is for runs that
    you trust.
    """
    scope = current_scope.get()
    if id is None and workspace is None and scope is not None:
        id = os.path.basename(scope.run_dir)
    if not isinstance(id, str):
        raise TypeError(f'open_run() needs a run\'s id as text, or "last", and got {id!r}.')
    _check_unpickle("open_run()", unpickle)
    folder = _workspace(workspace)
    engine = find_engine(folder)
    return Run(engine, request(engine, "open", workspace=str(folder), run=id), unpickle)


def start_run(
    campaign: StrPath,
    *,
    settings: Mapping[str, Any] | None = None,
    paused: bool = False,
    key: str | None = None,
    workspace: StrPath | None = None,
    unpickle: bool = False,
) -> Run:
    """Starts the campaign in a file. The run has a process of its own, and goes on when this one exits.

    With `paused`, it returns when the run is held before its first step. A later call with the same `key` and
    campaign finds this run, and starts no other.
    """
    if not isinstance(campaign, str | os.PathLike):
        raise TypeError(f"start_run() needs the path of a campaign's file, and got {campaign!r}.")
    _check_unpickle("start_run()", unpickle)
    fields = launch_fields("start_run()", settings, paused, key)
    folder = _workspace(workspace)
    engine = find_engine(folder)
    file = os.path.abspath(os.path.expanduser(campaign))
    return Run(engine, launch(engine, "start", workspace=str(folder), file=file, **fields), unpickle)


def _run_row(given: Message) -> dict[str, Any]:
    reader = RowReader(given.pop("dir"), trusted=False)
    settings = {f"setting.{key}": value for key, value in given.pop("flatSettings")}
    metrics = {name: float(value) for name, value in given.pop("metrics")}
    columns = {f"metric.{name}": value for name, value in metrics.items()}
    return {**reader.row(given), "metrics": metrics, **settings, **columns}


def _check_unpickle(caller: str, unpickle: object) -> None:
    """Text such as "no" is true, and would run the record's code."""
    if not isinstance(unpickle, bool):
        raise TypeError(f"{caller} needs True or False as unpickle, and got {unpickle!r}.")


def _workspace(given: StrPath | None) -> Path:
    if given is not None:
        return Path(given).expanduser().resolve()
    scope = current_scope.get()
    return (notebook.workspace or Path.cwd()) if scope is None else Path(scope.run_dir).parents[2]
