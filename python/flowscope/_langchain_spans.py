"""Tells the engine of LangChain's model calls and tool calls. Imported only once LangChain has been.

The engine makes the spans: see "Notes" in docs/protocol.md.
"""

from __future__ import annotations

import asyncio
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any
from uuid import UUID

from langchain_core.callbacks.base import BaseCallbackHandler

from flowscope._context import current_scope
from flowscope._future import _running_loop
from flowscope._langchain_data import plain_message, plain_result, tool_result
from flowscope._link import without_none
from flowscope._secrets import Secrets
from flowscope._server_replies import NO_ANSWER, explained
from flowscope._spans import fresh_id, is_control_flow, now, open_span
from flowscope._values.encode import describe

if TYPE_CHECKING:
    from flowscope._calls import Scope

#: The key of a config's metadata that names a graph's untracked keys.
UNTRACKED_METADATA = "flowscope_untracked"
MODEL_METADATA = ("ls_provider", "ls_model_name", "ls_temperature", "ls_max_tokens")


def install() -> None:
    from langchain_core.tracers.context import register_configure_hook

    # As the default, it is there in every context and thread.
    handler: ContextVar[BaseCallbackHandler | None] = ContextVar("flowscope_spans", default=SpanHandler())  # noqa: B039
    register_configure_hook(handler, inheritable=False)


class Call:
    def __init__(self, scope: Scope, untracked: list[str]) -> None:
        self.id = fresh_id()
        self.scope = scope
        #: The span that was open as the call began.
        self.around = open_span(scope)
        self.untracked = untracked
        self.secrets = Secrets()
        #: Streamed text that may be the start of a secret.
        self.held = ""
        self.task = asyncio.current_task() if _running_loop() else None

    def tell(self, event: str, data: object, parent: str | None = None) -> None:
        note = without_none(t="langchain", event=event, id=self.id, at=now(), parent=parent)
        self.scope.note(note | {"data": self.secrets.hide_in_json(describe(data))})


class SpanHandler(BaseCallbackHandler):
    # Or async code would call it on another thread.
    run_inline = True

    def __init__(self) -> None:
        #: By LangChain's id for each.
        self._calls: dict[UUID | None, Call] = {}
        #: The tool that each open chain runs in, for those that run in one.
        self._tools_of_chains: dict[UUID | None, Call] = {}

    @property
    def ignore_chain(self) -> bool:
        return not (self._calls or self._tools_of_chains)

    def on_chat_model_start(self, serialized: Any, messages: Any, **run: Any) -> None:
        self._start_model("chat", serialized, [plain_message(each) for each in messages[0]], run)

    def on_llm_start(self, serialized: Any, prompts: Any, **run: Any) -> None:
        messages = [{"type": "human", "content": prompt} for prompt in prompts]
        self._start_model("text_completion", serialized, messages, run)

    def on_llm_new_token(self, token: Any, **run: Any) -> None:
        call = self._calls.get(run["run_id"])
        # Some models stream lists of blocks.
        piece = token if isinstance(token, str) else getattr(run.get("chunk"), "text", "")
        if call and piece:
            text, call.held = call.secrets.split(call.held + piece)
            if text:
                call.tell("text", text)

    def on_llm_end(self, response: Any, **run: Any) -> None:
        if not any(response.generations):
            self._fail(run["run_id"], ValueError(f"{NO_ANSWER}."))
        elif call := self._take(run["run_id"]):
            call.tell("answer", plain_result(response))

    def on_llm_error(self, error: BaseException, **run: Any) -> None:
        self._fail(run["run_id"], error, explained(error))

    def on_tool_start(self, serialized: Any, input_str: str, **run: Any) -> None:
        name = run.get("name") or (serialized or {}).get("name") or "tool"
        given = input_str if run.get("inputs") is None else run["inputs"]
        self._start("tool", without_none(name=name, input=given, callId=run.get("tool_call_id")), run)

    def on_tool_end(self, output: Any, **run: Any) -> None:
        if call := self._take(run["run_id"]):
            call.tell("result", tool_result(output, call.untracked))

    def on_tool_error(self, error: BaseException, **run: Any) -> None:
        self._fail(run["run_id"], error)

    def on_chain_start(self, serialized: Any, inputs: Any, **run: Any) -> None:
        if tool := self._tool_at(run.get("parent_run_id")):
            self._tools_of_chains[run["run_id"]] = tool

    def on_chain_end(self, outputs: Any, **run: Any) -> None:
        self._tools_of_chains.pop(run["run_id"], None)

    def on_chain_error(self, error: BaseException, **run: Any) -> None:
        self._tools_of_chains.pop(run["run_id"], None)

    def _tool_at(self, run_id: UUID | None) -> Call | None:
        return self._calls.get(run_id) or self._tools_of_chains.get(run_id)

    def _start_model(self, operation: str, client: Any, messages: list[Any], run: dict[str, Any]) -> None:
        metadata = run.get("metadata") or {}
        model = (run.get("invocation_params") or {}).get("model") or (client or {}).get("id", ["model"])[-1]
        about = {key: metadata.get(key) for key in MODEL_METADATA}
        self._start(
            "model", {"operation": operation, "model": model, "messages": messages, "about": about}, run
        )

    def _start(self, event: str, data: object, run: dict[str, Any]) -> None:
        scope = current_scope.get()
        if scope is None:
            return
        call = Call(scope, (run.get("metadata") or {}).get(UNTRACKED_METADATA, []))
        # A callback cannot make its span the open one. So a tool's is the parent unless its code has entered another.
        tool = self._tool_at(run.get("parent_run_id"))
        in_tool = tool and tool.scope is scope and tool.around == call.around
        self._calls[run["run_id"]] = call
        call.tell(event, data, tool.id if tool and in_tool else call.around)
        if call.task:
            call.task.remove_done_callback(self._end_cancelled)
            call.task.add_done_callback(self._end_cancelled)

    def _end_cancelled(self, task: asyncio.Task[Any]) -> None:
        """LangChain reports no end for most async calls that are cancelled."""
        if task.cancelled():
            for run_id, call in self._calls.copy().items():
                if call.task is task:
                    self._fail(run_id, asyncio.CancelledError())

    def _take(self, run_id: UUID | None) -> Call | None:
        call = self._calls.pop(run_id, None)
        if call:
            # A tool may have set one.
            call.secrets = Secrets()
        return call

    def _fail(self, run_id: UUID | None, error: BaseException, message: str | None = None) -> None:
        call = self._take(run_id)
        if call is None:
            return
        call.secrets.hide_in_error(error)
        if call.held:
            call.tell("text", call.held)
        failure = {"name": type(error).__name__, "message": message or str(error)}
        call.tell("error", None if is_control_flow(error) else failure)
