"""Asks a server that answers badly in several ways, and then quotes its key."""

import asyncio
import os
import urllib.request

from langchain_openai import ChatOpenAI

from flowscope import campaign


def model(way):
    return ChatOpenAI(model=way, max_retries=0, base_url=f"{os.environ['SERVER']}/{way}")


@campaign
async def replies():
    errors = {}
    for way in ("page", "text", "error"):
        try:
            await model(way).ainvoke("Hello")
        except ValueError as error:
            errors[way] = str(error)
    said = (await model("key").ainvoke("Hello")).text
    waiting = asyncio.create_task(model("silent").ainvoke("Hello"))
    await asyncio.to_thread(urllib.request.urlopen, f"{os.environ['SERVER']}/once-silent")
    waiting.cancel()
    print("Printed:", os.environ["OTHER_TOKEN"], flush=True)
    return {"errors": errors, "said": said, "long": f"{'x' * 20_000} {said}"}
