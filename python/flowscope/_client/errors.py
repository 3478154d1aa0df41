class RunError(Exception):
    """A run cannot be found, started, read or driven. A campaign's own exception is raised as itself."""


class RunAborted(RunError):
    """The run has no result: it was cancelled or interrupted, or waits for an answer with no process."""
