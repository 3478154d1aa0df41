from unittest.mock import Mock, call

import pytest

from flowscope._future import Future, this_thread


def test_a_thread_whose_wait_has_timed_out_is_busy_again(monkeypatch):
    activity = Mock()
    monkeypatch.setattr(this_thread, "activity", activity)
    future = Future(None)
    with pytest.raises(TimeoutError):
        future.result(timeout=0)
    assert activity.mock_calls == [call.rest(), call.wake()]
    # By now it may be waiting for another.
    future._settle(lambda: 1)
    assert activity.mock_calls == [call.rest(), call.wake()]
