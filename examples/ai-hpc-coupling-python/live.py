"""A real model in place of the rehearsal. Only a run that asks one imports this, and its provider's package."""

import json
import os
import sys
from typing import Any, TypeVar

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from pydantic import SecretStr, TypeAdapter, ValidationError

from model import Unusable
from prompts import Prompt
from providers import PROVIDERS, Endpoint

Answer = TypeVar("Answer")

#: llama.cpp sets no limit of its own, and a small model can repeat itself until its context is full.
MAX_LOCAL_TOKENS = 300


def ask(endpoint: Endpoint, kind: type[Answer], prompt: Prompt) -> Answer | Unusable:
    schema, name = TypeAdapter(kind), kind.__name__.lower()
    reply = _request(endpoint, name, schema.json_schema(), prompt)
    finish = reply.response_metadata.get("finish_reason") or reply.response_metadata.get("done_reason")
    refusal = reply.additional_kwargs.get("refusal")
    if refusal or finish == "content_filter":
        return Unusable("refusal", refusal or "The provider's filter withheld the answer.")
    if finish == "length":
        return Unusable("truncation", "The answer was cut off at the limit on its length.")
    try:
        return schema.validate_python(_answer_in(reply), strict=True)
    except json.JSONDecodeError:
        if endpoint.provider == "chatopenai" and not reply.invalid_tool_calls:
            advice = "If it is llama.cpp's, add --provider llamacpp."
            print(f"The server ignored the forced tool call. {advice}", file=sys.stderr)
        return Unusable("schema", "The answer is not JSON.")
    except ValidationError as error:
        issues = (f"{'.'.join(map(str, issue['loc']))}: {issue['msg']}." for issue in error.errors())
        return Unusable("schema", " ".join(issues))


def _request(endpoint: Endpoint, name: str, schema: dict[str, Any], prompt: Prompt) -> AIMessage:
    """The answer is left unparsed, so that the tokens of one that does not parse are counted too."""
    client = _client(endpoint)
    if endpoint.provider == "llamacpp":
        # It cannot be made to call one tool, but it holds any model to a schema.
        body = {"response_format": {"type": "json_object", "schema": schema}}
        return client.invoke(prompt, max_tokens=MAX_LOCAL_TOKENS, extra_body=body)
    tool = {"name": name, "description": f"Gives your {name}.", "parameters": schema}
    return client.bind_tools([tool], tool_choice=name).invoke(prompt)


def _client(endpoint: Endpoint) -> BaseChatModel:
    provider = PROVIDERS[endpoint.provider]
    options: dict[str, Any] = {
        "model": endpoint.model,
        "temperature": endpoint.temperature,
        "base_url": endpoint.base_url or provider.base_url,
    }
    if endpoint.provider == "ollama":
        from langchain_ollama import ChatOllama  # type: ignore[import-not-found, unused-ignore]

        client: BaseChatModel = ChatOllama(**options)
        return client
    from langchain_openai import ChatOpenAI

    key = os.environ.get(provider.key or "LLAMA_API_KEY") or "none"
    return ChatOpenAI(**options, api_key=SecretStr(key), max_retries=0)


def _answer_in(reply: AIMessage) -> object:
    if reply.tool_calls:
        return reply.tool_calls[0]["args"]
    return json.loads((reply.invalid_tool_calls[0]["args"] or "") if reply.invalid_tool_calls else reply.text)
