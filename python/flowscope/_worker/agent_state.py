import sys
from typing import Any

from flowscope._agent import Agent
from flowscope._link import Message
from flowscope._values.decode import decode
from flowscope._values.encode import describe
from flowscope._values.nodes import Encoded
from flowscope._values.series import Series, find_patch


class AgentState:
    """What is recorded of an agent: its `state`, or all the attributes of a plain class that has none."""

    def __init__(self, agent: Any, run_dir: str) -> None:
        self.agent = agent
        self._run_dir = run_dir
        self._whole = not isinstance(agent, Agent) and not hasattr(agent, "state")
        self._series = Series()
        #: The state as the engine last heard it, if it has.
        self._recorded: list[Encoded] = []

    def restore(self, node: Encoded) -> None:
        state = decode(node, self._run_dir)
        if self._whole:
            vars(self.agent).clear()
            vars(self.agent).update(state)
        else:
            self.agent.state = state

    def put_back(self) -> None:
        for node in self._recorded:
            self.restore(node)

    def after(self, result: Message, aborted: bool) -> Message:
        """What cannot be recorded is undone, and so is an action that was cut short: it will be made again."""
        if not self._recorded and not self._whole:
            _warn_if_stateless(self.agent)
        if not (aborted and result["thrown"]):
            try:
                state, label = (vars(self.agent), "self") if self._whole else (self.agent.state, "state")
                node = self._series.encode(state, self._run_dir, label)
            except Exception as error:
                result = {"at": result["at"], "thrown": True, "value": describe(error)}
            else:
                earlier, self._recorded = self._recorded, [node]
                if not earlier:
                    return result | {"agentState": node}
                patch = find_patch(earlier[0], node)
                return result | {"statePatch": patch} if patch else result
        self.put_back()
        return result


def _warn_if_stateless(agent: Any) -> None:
    data = [key for key, value in vars(agent).items() if isinstance(value, list | dict | set)]
    if data and agent.state is None and "state" not in vars(agent):
        name = type(agent).__name__
        print(f"{name} has no self.state, so a resume will not restore {', '.join(data)}.", file=sys.stderr)
