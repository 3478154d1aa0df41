"""Carries out a program as run-statements.ts does, to the same result."""

from dataclasses import dataclass, field, replace

from lab import Lab, digest, format_arguments, parts_of, raise_if_buggy, sample_of
from run_cycle import run_cycle
from styles import SIDE_BY_SIDE, value_of, written

from flowscope import Agent, block, campaign, inline, launch, task, threads


@dataclass
class Settings:
    rounds: int
    budget: int
    offset: int


@dataclass(frozen=True)
class Context:
    lab: Lab
    settings: Settings
    carry: str
    #: The code is a `def` on a thread, and waits with `result()`.
    plain: bool
    at: str = ""
    agents: dict = field(default_factory=dict)
    owner: str = ""
    volatile: bool = False
    in_cycle: bool = False
    in_task: bool = False

    def run(self, body, **changes):
        return run_body(body, replace(self, **changes))


class Ledger(Agent):
    def __init__(self, version, given):
        self._mark = f"v{version} {format_arguments(given)}"
        self.state = [f"opened {self._mark}"]

    def add(self, entry):
        self.state.append(f"{entry} by {self._mark}")
        return len(self.state)

    async def read(self):
        return self.state


def campaign_of(lab):
    body = lab.program["body"]
    plain = is_plain(lab, "campaign", body)

    async def changes(settings: Settings):
        return await run_body(body, Context(lab, settings, f"o{settings.offset}", plain))

    backend = lab.pick("backend", [inline(), threads(workers=3)])
    return campaign(backends={"here": backend})(written(plain, changes))


def is_plain(lab, name, body):
    return lab.pick(name, [True, False]) and not any(part.get("parallel") for part in parts_of(body))


async def run_body(body, context):
    results = []
    for statement in body:
        result = await run_statement(statement, context)
        results.append(result)
        if statement.get("caught") == "skip" and isinstance(result, dict):
            break
        context = replace(context, carry=digest([context.carry, result]))
    return results


async def run_statement(statement, context):
    name, at, plain, agents = statement["name"], context.at, context.plain, context.agents
    given = arguments_of(statement, context)
    match statement["kind"]:
        case "task":
            return await run_task(statement, given, context)
        case "cycle":
            return await run_cycle(statement, given, context)
        case "add":
            return await value_of(plain, agents[statement["agent"]].add(f"{name} {format_arguments(given)}"))
        case "read":
            return await value_of(plain, agents[statement["agent"]].read())
        case "throw":
            return raise_if_buggy(statement, at)
        case "launch":
            version = statement.get("version")
            agent = await value_of(
                plain, launch(Ledger, name=name, args=[version or 0, given], version=version)
            )
            return await context.run(statement["body"], agents={**agents, name: agent})
        case "block":
            return await value_of(plain, start_block(statement, given, context))
        case "each":
            places = [f"{at}/{item}" for item in context.lab.program["items"]]
            if statement.get("parallel"):
                return await run_side_by_side(statement, places, context)
            return [await context.run(statement["body"], at=place) for place in places]
        case "repeat":
            return [
                await context.run(statement["body"], at=f"{at}/{n}") for n in range(context.settings.rounds)
            ]
    raise AssertionError(statement["kind"])


def arguments_of(statement, context):
    given = {"at": context.at}
    if statement.get("carries"):
        given["carry"] = context.carry
    if statement.get("sample"):
        given["sample"] = sample_of(statement["sample"])
    return given


def start_block(statement, given, context):
    name, body, bare = statement["name"], statement["body"], statement.get("withoutArguments", False)
    plain = is_plain(context.lab, name, body)
    owner = f"{context.owner}/{name}({format_arguments(given)})"

    async def run(*_shown):
        return await context.run(body, plain=plain, owner=owner, volatile=context.volatile or bare)

    return block(written(plain, run), name=name)(*([] if bare else [given]))


async def run_side_by_side(statement, places, context):
    name, lab = statement["name"], context.lab

    async def branch(place):
        return place, await context.run(statement["body"], at=place)

    async def note(_at, _order):
        call = f"{name}-order({context.at})"
        identity = f"{context.owner}/{call}"
        await lab.execute(False, call=call, identity=identity, role="order", volatile=True, inCycle=False)

    ended = dict(await lab.pick(name, SIDE_BY_SIDE)([branch(place) for place in places]))
    # A replay that meets the branches in another order runs this again.
    await task(note, name=f"{name}-order")(context.at, list(ended))
    return [ended[place] for place in places]


async def run_task(statement, given, context):
    name, version, body, lab = statement["name"], statement.get("version"), statement.get("body"), context.lab
    plain = is_plain(lab, name, [])
    corrected = lab.program["corrected"]

    def call_of(args):
        return f"{name} v{version or 0}({format_arguments(args)})"

    call = call_of(given)
    identity = f"{context.owner}/{call}"
    acts = any(part["kind"] in ("add", "read") for part in parts_of(body or []))
    volatile = context.volatile or acts
    about = {"role": "leaf" if body is None else "parent", "volatile": volatile, "inCycle": context.in_cycle}

    def submit(suffix=""):
        async def run(args, agents):
            await lab.execute(plain, call=call, identity=identity + suffix, **about)
            raise_if_buggy(statement, args["at"])
            own = call_of(args) + (" corrected" if call in corrected else "")
            if body is None:
                return own
            inner = {"agents": agents, "volatile": volatile, "owner": identity, "carry": digest(own)}
            return [own, await context.run(body, plain=plain, in_task=True, **inner)]

        return task(written(plain, run), name=name, version=version)(given, context.agents if acts else {})

    async def refine(first):
        refining = f"refined {first}"
        await lab.execute(False, call=refining, identity=f"{identity}/{refining}", after=identity, **about)
        return refining + (" corrected again" if refining in corrected else "")

    try:
        if statement.get("call") == "twice":
            return [await value_of(context.plain, submit(suffix)) for suffix in ("", " again")]
        if statement.get("call") == "chained":
            return await value_of(context.plain, task(refine, name=f"{name}-refined")(submit()))
        return await value_of(context.plain, submit())
    except ValueError as error:
        if not statement.get("caught") or str(error) != f"bug in {name}":
            raise
        return {"failed": call, "enclosed": context.in_cycle or context.in_task}
