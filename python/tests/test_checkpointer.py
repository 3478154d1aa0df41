import asyncio

from langgraph.checkpoint.conformance import checkpointer_test, validate

from flowscope._langgraph.checkpointer import Checkpointer


@checkpointer_test(name="Flowscope")
async def checkpointer():
    yield Checkpointer()


def test_the_checkpointer_passes_langgraphs_conformance_suite():
    report = asyncio.run(validate(checkpointer))
    assert [failure for result in report.results.values() for failure in result.failures] == []
    assert report.passed_all_base()
