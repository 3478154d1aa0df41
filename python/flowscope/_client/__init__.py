"""Runs as Python programs see them: see docs/python-client.md.

Nothing here reads a journal or writes to a run's folder. One Node process does, and sends values as they were
recorded: "A client" in docs/protocol.md. That process owns no run, so it can end, and be started again, at any time.
"""
