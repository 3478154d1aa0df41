from __future__ import annotations

import operator
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, SupportsIndex, overload

from flowscope._client import rows
from flowscope._client.errors import RunError
from flowscope._client.requests import entries, launch, launch_fields, request
from flowscope._client.row_reader import RowReader
from flowscope._context import current_scope
from flowscope._values.decode import decode_error
from flowscope._values.exceptions import ORIGIN


class Run:
    """A run, live or ended, whichever process owns it. Each call reads the run as it is then. Threads may share it."""

    def __init__(self, engine: Path, folder: str, unpickle: bool) -> None:
        self.id = os.path.basename(folder)
        #: The run's folder, where a campaign may leave files of its own.
        self.dir = Path(folder)
        self._engine = engine
        self._dir = folder
        self._unpickle = unpickle
        self._reader = RowReader(folder, unpickle)

    def __repr__(self) -> str:
        return f"<Run {self.id}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        return shown_runs([self])

    def status(self) -> rows.RunStatus:
        status: rows.RunStatus = self._request("status")
        return status

    def result(self) -> Any:
        """Waits for the end. Raises the campaign's exception, or `RunAborted` if it did not get that far."""
        scope = current_scope.get()
        if scope is not None and os.path.realpath(scope.run_dir) == os.path.realpath(self._dir):
            raise RunError("A run cannot wait for its own result.")
        outcome = self._request("result")
        if not outcome["thrown"]:
            return self._reader.value(outcome)
        error = decode_error(outcome["node"], self._dir, self._unpickle)
        stack = getattr(error, ORIGIN, {}).get("stack")
        if stack:
            # What `add_note` does, which Python 3.10 lacks.
            vars(error)["__notes__"] = [f"In run {self.id}: {stack}"]
        raise error

    @overload
    def components(self, *, values: Literal[True] = True) -> list[rows.ComponentRow]: ...
    @overload
    def components(self, *, values: bool) -> list[rows.ComponentSummary]: ...
    def components(self, *, values: bool = True) -> list[Any]:
        """Tasks, blocks and services. `values=False` leaves out their arguments and results, which may be huge."""
        return self._reader.rows(self._request("components", values=bool(values)))

    def tasks(self) -> list[dict[str, Any]]:
        """A row for each task, with columns such as `args.temperature` and `result.energy` for `pandas.DataFrame`."""
        tasks = []
        for given in self._request("tasks"):
            fields = {path: self._reader.value(value) for path, value in given.pop("fields")}
            tasks.append({**self._reader.row(given), **fields})
        return tasks

    def metrics(self) -> list[rows.MetricPoint]:
        points = self._reader.rows(self._request("metrics"))
        for point in points:
            point["value"] = float(point["value"])
        return points

    def decisions(self) -> list[rows.DecisionRecord]:
        return self._reader.rows(self._request("decisions"))

    def states(self) -> list[rows.StepState]:
        return self._reader.rows(self._request("states"))

    def spans(self) -> list[rows.RunSpan]:
        return self._reader.rows(self._request("spans"))

    def pause(self) -> None:
        """Returns when it has paused, or ended first. Running tasks finish."""
        self._request("pause")

    def step(self) -> None:
        """Runs one step of a graph, or starts one task outside any. Returns when it has paused again or ended."""
        self._request("step")

    def continue_(self) -> None:
        self._request("continue")

    def cancel(self) -> None:
        """Returns once its work has stopped."""
        self._request("cancel")

    def fork(
        self,
        *,
        at: int | str,
        state: Mapping[str, Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        paused: bool = False,
        key: str | None = None,
    ) -> Run:
        """Starts a run that shares this one's past. That runs the campaign's code, and unpickles its values.

        `at` is the number of the first step to run anew, or the uid of the first component. `state` replaces keys
        of the graph's state there. A later fork of this run with the same `key` finds this one, and starts no other.
        """
        # A number from a DataFrame is numpy's, which JSON does not take.
        point = operator.index(at) if isinstance(at, SupportsIndex) else at
        if isinstance(at, bool) or not isinstance(point, int | str):
            raise TypeError(f"fork() needs a step's number or a component's uid as at, and got {at!r}.")
        fields = launch_fields("fork()", settings, paused, key)
        folder = launch(
            self._engine, "fork", dir=self._dir, at=point, state=entries("fork()", "state", state), **fields
        )
        return Run(self._engine, folder, self._unpickle)

    def send(self, input: Mapping[str, Any], *, paused: bool = False) -> None:
        """Gives a graph's run the next turn of its conversation, and returns once that has begun.

        `input` has the form of the run's settings, such as `{"messages": "And for tin?"}`. `result()` waits for the turn.
        """
        self._request("send", **launch_fields("send()", input, paused, None))

    def _request(self, kind: str, **fields: object) -> Any:
        return request(self._engine, kind, dir=self._dir, **fields)


def shown_runs(runs: list[Run]) -> dict[str, object]:
    """Flowscope's notebook draws their inspector. Any other shows the text."""
    return {
        "application/vnd.flowscope.runs+json": {"ids": [run.id for run in runs]},
        "text/plain": "\n".join(run._request("describe") for run in runs),
    }
