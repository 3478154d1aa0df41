"""What lab.ts is to a program in TypeScript. Texts and digests are the same in both, so their results can be compared."""

import asyncio
import hashlib
import itertools
import json
import time
from dataclasses import dataclass
from pathlib import Path

from flowscope import task_context


@dataclass
class Kelvin:
    degrees: int


@dataclass
class Celsius:
    degrees: int


def sample_of(sample):
    heat = Kelvin(300) if sample["unit"] == "Kelvin" else Celsius(300)
    return {"heat": heat, "atoms": dict.fromkeys(sample["keys"], 1)}


def format_arguments(given):
    sample = given.get("sample")
    material = sample and f"{type(sample['heat']).__name__} {''.join(sample['atoms'])}"
    return " ".join(filter(None, [given["at"], given.get("carry"), material]))


def digest(value):
    return hashlib.sha1(json.dumps(value, separators=(",", ":")).encode()).hexdigest()[:6]


def raise_if_buggy(part, at):
    bug = part.get("bug")
    if bug is not None and not bug.get("mended") and bug.get("item", "") in at:
        raise ValueError(f"bug in {part['name']}")


def parts_of(body):
    for part in body:
        yield part
        yield from parts_of(part.get("body", []))


class Lab:
    def __init__(self, workspace):
        self._workspace = Path(workspace)
        self._input = json.loads((self._workspace / "input.json").read_text())
        self._started = itertools.count(1)
        self.program = self._input["program"]

    def pick(self, name, choices):
        """How a part is written. It is the same in every start of one seed."""
        seed = self._input["nonce"].partition(".")[0]
        return choices[int(digest([seed, name]), 16) % len(choices)]

    async def execute(self, plain, **execution):
        """Logs a task, and takes a moment. Gives a text that no other execution gets."""
        with open(self._workspace / "executions.jsonl", "a") as log:
            log.write(json.dumps({"uid": task_context().uid, **execution}) + "\n")
        number = next(self._started)
        if number == self._input.get("cancelAt"):
            (self._workspace / "cancel").write_text(self._input["nonce"])
        unique = f"{self._input['nonce']}.{number}"
        seconds = int(digest(unique), 16) % 6 / 1000
        if plain:
            time.sleep(seconds)
        else:
            await asyncio.sleep(seconds)
        return unique

    def fail_once(self, call):
        if call not in self._input["failedOnce"]:
            self._input["failedOnce"].append(call)
            raise ConnectionError("server busy")
