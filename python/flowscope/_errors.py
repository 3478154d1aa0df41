from typing import Literal

TaskFailedCode = Literal["exit", "timeout", "walltime", "lost_worker", "submission", "dependency"]


class TaskFailed(Exception):
    """A failure that is not the task's own exception."""

    def __init__(self, code: TaskFailedCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class UnsupportedValue(TypeError):
    """A value that cannot be recorded, or cannot be read here."""


def with_origin(error: BaseException, uid: str) -> BaseException:
    """Remembers which work an exception came out of, so that a resume knows what ended the run."""
    vars(error)["_flowscope_uid"] = uid
    return error


def origins_of(error: BaseException | None, seen: frozenset[int] = frozenset()) -> list[str]:
    """The uids whose failures are this exception, or among its causes."""
    if error is None or id(error) in seen:
        return []
    if uid := vars(error).get("_flowscope_uid"):
        return [uid]
    grouped = getattr(error, "exceptions", ())
    inner = [error.__cause__ or error.__context__, *(grouped if isinstance(grouped, tuple) else ())]
    return [
        uid for one in inner if isinstance(one, BaseException) for uid in origins_of(one, seen | {id(error)})
    ]
