from typing import Literal

TaskFailedCode = Literal["exit", "timeout", "walltime", "lost_worker", "submission", "dependency"]


class TaskFailed(Exception):
    """A failure that is not the task's own exception."""

    def __init__(self, code: TaskFailedCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class UnsupportedValue(TypeError):
    """A value that cannot be recorded, or cannot be read here."""
