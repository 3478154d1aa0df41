"""The places where tasks run, as a campaign declares them. The engine checks their options, and opens them."""

import math
import numbers
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

PathText = str | os.PathLike[str]


@dataclass(frozen=True)
class Backend:
    kind: str
    #: As the engine spells them.
    options: dict[str, Any]


def _backend(kind: str, **options: Any) -> Backend:
    def plain(key: str, value: Any) -> Any:
        """As JSON can hold it. A number may be numpy's."""
        if isinstance(value, str | bool):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, list | tuple):
            return [plain(key, item) for item in value]
        if isinstance(value, numbers.Real) and math.isfinite(value):
            return int(value) if isinstance(value, numbers.Integral) else float(value)
        name = re.sub("[A-Z]", r"_\g<0>", key).lower()
        raise TypeError(
            f"{kind}(): {name} cannot be {value!r}. Give text, a path, a finite number or a list."
        )

    return Backend(kind, {key: plain(key, value) for key, value in options.items() if value is not None})


def _endless(minutes: float | None) -> float | None:
    """Options travel as JSON, which has no infinity."""
    return sys.float_info.max if minutes == math.inf else minutes


def inline(*, work_dir: PathText | None = None) -> Backend:
    """In the campaign's own process, with no limit. Async tasks run on its event loop. It runs closures."""
    return _backend("inline", workDir=work_dir)


def threads(workers: int | None = None, *, work_dir: PathText | None = None) -> Backend:
    """On threads of the campaign's own process, for work that waits or releases the GIL. It runs closures."""
    return _backend("threads", workers=workers, workDir=work_dir)


def processes(
    workers: int | None = None, *, python: PathText | None = None, work_dir: PathText | None = None
) -> Backend:
    """In processes of their own, so that a crash or a leak costs one attempt and no more."""
    return _backend("processes", workers=workers, python=python, workDir=work_dir)


def slurm(
    mode: Literal["jobs", "pilot"],
    *,
    partition: str | None = None,
    account: str | None = None,
    qos: str | None = None,
    time_minutes: float | None = None,
    nodes: int | None = None,
    cpus: int | None = None,
    memory_mb: float | None = None,
    gpus: int | None = None,
    directives: Sequence[str] | None = None,
    setup: Sequence[str] | None = None,
    node_path: PathText | None = None,
    python: PathText | None = None,
    work_dir: PathText | None = None,
    max_jobs: int | None = None,
    file_lag_seconds: float | None = None,
    allocation: Literal["current", "new"] | None = None,
    idle_minutes: float | None = None,
    submit_wait_minutes: float | None = None,
) -> Backend:
    """On a Slurm cluster whose nodes share the workspace's file system: see docs/clusters.md."""
    return _backend(
        "slurm",
        mode=mode,
        partition=partition,
        account=account,
        qos=qos,
        timeMinutes=time_minutes,
        nodes=nodes,
        cpus=cpus,
        memoryMb=memory_mb,
        gpus=gpus,
        directives=directives,
        setup=setup,
        nodePath=node_path,
        python=python,
        workDir=work_dir,
        maxJobs=max_jobs,
        fileLagSeconds=file_lag_seconds,
        allocation=allocation,
        idleMinutes=_endless(idle_minutes),
        submitWaitMinutes=_endless(submit_wait_minutes),
    )
