"""Says what a model's server sent under status 200, where a client's error says only what it tripped over."""

from __future__ import annotations

import json
import re

MAX_QUOTED = 200
NO_ANSWER = "The server sent something other than a chat completion"
#: How `ChatOpenAI` tells of a reply that was text, and of a stream that had no event.
GOT_TEXT = re.compile(r"Unexpected response type .*? got str: ['\"](.*?)['\"]?$", re.DOTALL)
NO_CHUNKS = re.compile("No generation(s| chunks)? ")


def explained(error: BaseException) -> str | None:
    """It also rewords an error that is only a message, since that is what the run shows."""
    given = error.args[0] if len(error.args) == 1 else None
    if type(error) is ValueError and isinstance(given, dict):
        return f"The server sent an error with status 200: {given.get('message', given)}"
    if isinstance(error, json.JSONDecodeError):
        message = _not_json(error.doc)
    elif type(error) is ValueError and (found := GOT_TEXT.match(str(given))):
        message = _not_json(found[1])
    elif type(error) is ValueError and NO_CHUNKS.match(str(given)):
        message = f"{NO_ANSWER}. Its stream had no event: ask without streaming to see what it sends."
    else:
        return None
    error.args = (message,)
    return message


def _not_json(text: str) -> str:
    line = " ".join(text.split())
    quoted = f"{line[:MAX_QUOTED]}…" if len(line) > MAX_QUOTED else line
    return f"{NO_ANSWER}, a reply that is not JSON: {quoted}. Check the base URL, and any proxy or login on the way."
