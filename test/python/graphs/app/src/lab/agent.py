from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from .notes import note


class Scripted(BaseChatModel):
    _llm_type = property(lambda _: "scripted")

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        last = messages[-1]
        note("model", last.text)
        calls = [{"id": "c", "name": "melt", "args": {"metal": last.text}}] if last.type == "human" else []
        usage = {"input_tokens": 7, "output_tokens": 3, "total_tokens": 10}
        message = AIMessage("" if calls else f"At {last.text}.", tool_calls=calls, usage_metadata=usage)
        return ChatResult(generations=[ChatGeneration(message=message)])


def melt(metal: str) -> str:
    """Gives a melting point."""
    return {"copper": "1358 K", "gold": "1337 K"}[metal]


agent = create_agent(Scripted(), [melt], middleware=[HumanInTheLoopMiddleware({"melt": True})])
