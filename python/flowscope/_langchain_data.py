"""LangChain's objects as plain data, with the fields that engine/telemetry/langchain-messages.ts reads."""

from __future__ import annotations

import dataclasses
from typing import Any

from flowscope._link import Message, without_none
from flowscope._values.classes import is_a

FIELDS = ("role", "tool_call_id", "tool_calls", "invalid_tool_calls", "additional_kwargs", "usage_metadata")


def plain_message(message: Any) -> Message:
    about = message.response_metadata
    content = message.content
    if not isinstance(content, str):
        content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in content]
    return without_none(
        type=message.type.removesuffix("MessageChunk").lower(),
        # Here a message's own id is LangChain's, even where the provider gave one.
        id=about.get("id") or message.id,
        content=content,
        response_metadata=about | without_none(usage=about.get("token_usage")),
        **{name: getattr(message, name, None) for name in FIELDS},
    )


def plain_result(result: Any) -> Message:
    choices = [
        without_none(
            text=choice.text,
            message=plain_message(choice.message) if hasattr(choice, "message") else None,
            generationInfo=choice.generation_info,
        )
        for choice in (result.generations[0] if result.generations else [])
    ]
    usage = (result.llm_output or {}).get("token_usage")
    usage = usage if isinstance(usage, dict) else {}
    counts = without_none(
        promptTokens=usage.get("prompt_tokens"), completionTokens=usage.get("completion_tokens")
    )
    return {"generations": [choices], "llmOutput": {"tokenUsage": counts}}


def tool_result(output: Any, untracked: list[str]) -> Any:
    if is_a(output, "langchain_core.messages.tool", "ToolMessage"):
        return output.content
    if type(output) is list:
        return [tool_result(item, untracked) if _is_command(item) else item for item in output]
    return _without(output, untracked) if _is_command(output) else output


def _is_command(value: object) -> bool:
    return is_a(value, "langgraph.types", "Command")


def _without(value: Any, keys: list[str]) -> Any:
    """Done before encoding, since what a graph leaves untracked is often huge or cannot be pickled."""
    if isinstance(value, list | tuple):
        return [_without(item, keys) for item in value]
    if isinstance(value, dict):
        return {key: item for key, item in value.items() if key not in keys}
    if is_a(value, "langgraph.types", "Send"):
        return type(value)(value.node, _without(value.arg, keys))
    if _is_command(value):
        update = value.update and _without(dict(value._update_as_tuples()), keys)
        # Always a list, as in JavaScript.
        goto = value.goto if isinstance(value.goto, list | tuple) else [value.goto]
        return dataclasses.replace(value, update=update, goto=_without(goto, keys))
    is_state = dataclasses.is_dataclass(value) or is_a(value, "pydantic.main", "BaseModel")
    return _without(getattr(value, "__dict__", {}), keys) if is_state else value
