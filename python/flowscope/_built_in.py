def pass_through(value: object) -> object:
    """For a step that must be on the record as a task, and has nothing to compute."""
    return value
