"""A real model in place of the rehearsal. Only a run that asks one imports this, and its provider's package."""

import json
import os
from typing import Any, TypeVar

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from pydantic import SecretStr, TypeAdapter, ValidationError

from model import Unusable
from prompts import Prompt
from providers import PROVIDERS, Endpoint

Answer = TypeVar("Answer")


def ask(endpoint: Endpoint, kind: type[Answer], prompt: Prompt) -> Answer | Unusable:
    schema, name = TypeAdapter(kind), kind.__name__.lower()
    tool = {"name": name, "description": f"Gives your {name}.", "parameters": schema.json_schema()}
    # A tool's call is parsed here, so that the tokens of an answer that does not parse are counted too.
    reply = _client(endpoint).bind_tools([tool], tool_choice=name).invoke(prompt)
    finish = reply.response_metadata.get("finish_reason") or reply.response_metadata.get("done_reason")
    refusal = reply.additional_kwargs.get("refusal")
    if refusal or finish == "content_filter":
        return Unusable("refusal", refusal or "The provider's filter withheld the answer.")
    if finish == "length":
        return Unusable("truncation", "The answer was cut off at the limit on its length.")
    try:
        return schema.validate_python(_answer_in(reply), strict=True)
    except json.JSONDecodeError:
        return Unusable("schema", "The answer is not JSON.")
    except ValidationError as error:
        issues = (f"{'.'.join(map(str, issue['loc']))}: {issue['msg']}." for issue in error.errors())
        return Unusable("schema", " ".join(issues))


def _client(endpoint: Endpoint) -> BaseChatModel:
    provider = PROVIDERS[endpoint.provider]
    options: dict[str, Any] = {
        "model": endpoint.model,
        "temperature": endpoint.temperature,
        "base_url": endpoint.base_url or provider.base_url,
    }
    if provider.key is None:
        from langchain_ollama import ChatOllama  # type: ignore[import-not-found, unused-ignore]

        client: BaseChatModel = ChatOllama(**options)
        return client
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(**options, api_key=SecretStr(os.environ.get(provider.key) or "none"), max_retries=0)


def _answer_in(reply: AIMessage) -> object:
    if reply.tool_calls:
        return reply.tool_calls[0]["args"]
    return json.loads((reply.invalid_tool_calls[0]["args"] or "") if reply.invalid_tool_calls else reply.text)
