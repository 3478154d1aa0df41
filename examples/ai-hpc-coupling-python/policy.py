"""The rules that no agent can overrule."""

from model import Advice
from settings import Settings
from state import State


def hard_stop(state: State, settings: Settings) -> str | None:
    if state.uncertainty <= settings.threshold:
        return "scientific uncertainty goal reached"
    return "simulation budget exhausted" if state.spent >= settings.budget else None


def stop_reason(state: State, settings: Settings) -> str | None:
    last_cycle = state.cycle >= settings.max_cycles
    return hard_stop(state, settings) or ("maximum cycles reached" if last_cycle else None)


def supervisor_status(advice: Advice, state: State, settings: Settings) -> str:
    if hard_stop(state, settings):
        return "supervisor agrees with hard stop" if advice == "stop" else "hard stop overrides supervisor"
    if advice == "stop":
        return "premature agent stop rejected by hard policy"
    return "supervisor recommendation accepted"
