import asyncio
import contextvars
import pickle
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from langgraph.errors import GraphInterrupt

import flowscope
from flowscope import Attempt, NotAccepted, Rejected, accept, task
from flowscope._context import current_scope
from flowscope._secrets import Secrets
from flowscope._spans import enter_span, open_span


def in_scope(fn):
    """Gives the notes. The scope has no uid, which spans must not need."""
    notes = []
    scope = SimpleNamespace(note=notes.append, run_dir=None)
    context = contextvars.copy_context()
    context.run(current_scope.set, scope)
    context.run(fn, scope)
    return notes


def test_it_works_without_a_run_awaited_or_not():
    @task
    def propose(count):
        return count

    async def two(x):
        return np.float64(x) == 2

    def ask():
        return accept("x", lambda earlier: propose(len(earlier)), checks={"two": two}, max_attempts=3)

    asked = ask()
    assert asked.result() is asked.result()
    assert asked.result() == asyncio.run(ask())
    assert [attempt.rejected_by for attempt in asked.result().attempts] == ["two", "two", None]


def test_only_false_rejects():
    assert (
        accept("x", lambda _: None, checks={"zero": lambda _: 0, "none": lambda _: None}).result().value
        is None
    )


def test_earlier_attempts_are_copies():
    reused = []

    def produce(earlier):
        for attempt in earlier:
            attempt.value.clear()
        reused.append(1)
        return reused

    with pytest.raises(NotAccepted) as caught:
        accept("x", produce, checks={"never": lambda _: False}, max_attempts=2).result()
    assert [attempt.value for attempt in caught.value.attempts] == [[1], [1, 1]]


def test_the_exceptions_can_be_pickled():
    assert pickle.loads(pickle.dumps(Rejected("No.", check="c"))).check == "c"
    error = NotAccepted("x", [Attempt(1, "c", "No.")])
    again = pickle.loads(pickle.dumps(error))
    assert (str(again), again.attempts) == (str(error), error.attempts)


def test_result_on_an_event_loop_says_to_await():
    async def main():
        accept("x", len).result()

    with pytest.raises(RuntimeError, match="await"):
        asyncio.run(main())


@pytest.mark.parametrize(
    ("error", "code"), [(asyncio.CancelledError(), 0), (GraphInterrupt(), 0), (KeyError("k"), 2)]
)
def test_other_exceptions_pass_through_and_only_failures_are_errors(error, code):
    def produce(_):
        raise error

    def ask(scope):
        with pytest.raises(type(error)):
            accept("x", produce, max_attempts=2, fallback=len).result()
        assert open_span(scope) is None

    assert [note["status"]["code"] for note in in_scope(ask) if "end" in note] == [code, code]


def test_a_span_is_no_parent_inside_a_scope_that_was_entered_in_it():
    def ask(scope):
        def block():
            enter_span(scope)
            return open_span(scope)

        decision = accept("x", lambda _: (contextvars.copy_context().run(block), open_span(scope))).result()
        assert decision.value[0] is None and decision.value[1]

    assert "parent" not in in_scope(ask)[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_attempts": 0}, "max_attempts must be a whole number from 1"),
        ({"checks": [len]}, "checks must be a dict"),
        ({"checks": {"shape": 3}}, "shape must be a function"),
        ({"fallback": 3}, "fallback must be a function"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(TypeError, match=message):
        accept("x", len, **options)


def test_it_needs_only_the_standard_library():
    code = "import flowscope as f; from flowscope._spans import record_spans as r; r(); f.accept('x', len).result()"
    subprocess.run([sys.executable, "-S", "-c", code], cwd=Path(flowscope.__file__).parents[1], check=True)


def test_a_secret_that_contains_another_is_hidden_whole(monkeypatch):
    monkeypatch.setenv("LAB_KEY", "made-up-key")
    monkeypatch.setenv("SIGNED_KEY", "made-up-key.signature")
    assert Secrets().hide("made-up-key.signature") == "[SIGNED_KEY]"


def test_hiding_a_secret_in_an_error_leaves_the_client_its_own(monkeypatch):
    monkeypatch.setenv("LAB_KEY", "made-up-key")

    class Client:
        def __init__(self):
            self.headers = {"authorization": b"made-up-key"}

    client = Client()
    error = RuntimeError("Refused.")
    error.client, error.__cause__ = client, ValueError("Not made-up-key.")
    Secrets().hide_in_error(error)
    assert (str(error.__cause__), error.client.headers) == ("Not [LAB_KEY].", {"authorization": b"[LAB_KEY]"})
    assert client.headers == {"authorization": b"made-up-key"}
