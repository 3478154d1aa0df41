import type { EndEvent, StartEvent, SubmitEvent } from "../../flow/events.ts";
import { isSimple, type Encoded } from "../../values/encoded.ts";
import type { JournalRecord } from "./records.ts";

// oxfmt-ignore
type Handled =
  | "t" | "at" | "uid" | "kind" | "name" | "key" | "owner" | "args" | "backend" | "span" | "place" | "dependencies" | "command" | "runtime"
  | "fingerprint" | "anew" | "caller" | "tick" | "service" | "agent" | "attempt" | "execution" | "slot" | "slots" | "worker"
  | "state" | "value" | "group" | "agentState" | "causes" | "inputs" | "parameters" | "version" | "cpus";

// Does not compile when one of the three records gains a field, which `taskLine` would otherwise drop.
"t" as keyof SubmitEvent | keyof StartEvent | keyof EndEvent satisfies Handled;

const quoted = new Map<string, string>();

/**
 * The three lines that every task makes, in their usual form, at half the cost of `JSON.stringify`. Nothing for
 * any other record. Uids, keys, kinds and states need no escaping.
 */
export function taskLine(record: JournalRecord<Encoded>): string | undefined {
  const { t } = record;
  if (t === "submit") return submitLine(record);
  if (t === "start") return startLine(record);
  return t === "end" ? endLine(record) : undefined;
}

function submitLine(record: SubmitEvent): string | undefined {
  const { at, uid, kind, name, key, owner, args, backend, parameters } = record;
  if (kind !== "task" || backend === undefined || record.version !== undefined || !isSimple(args))
    return undefined;
  if (
    record.span ??
    record.place ??
    record.dependencies ??
    record.command ??
    record.runtime ??
    record.anew ??
    record.tick ??
    record.fingerprint
  )
    return undefined;
  const head = `{"t":"submit","at":${at},"uid":"${uid}","kind":"task","name":${quote(name)},"key":"${key}"`;
  const names = parameters === undefined ? "" : `,"parameters":${listOf(parameters)}`;
  return `${head},"owner":${owner && `"${owner}"`},"args":${JSON.stringify(args)},"backend":${quote(backend)}${names}}\n`;
}

function startLine(record: StartEvent): string | undefined {
  const { at, uid, attempt, execution, slot, worker } = record;
  if (slot === undefined || worker === undefined || (record.slots ?? record.cpus) !== undefined)
    return undefined;
  return `{"t":"start","at":${at},"uid":"${uid}","attempt":${attempt},"execution":${execution},"slot":${slot},"worker":${quote(worker)}}\n`;
}

function endLine(record: EndEvent): string | undefined {
  const { at, uid, state, value, group } = record;
  if (group === undefined || record.agentState !== undefined || !isSimple(value)) return undefined;
  if (record.causes ?? record.inputs) return undefined;
  return `{"t":"end","at":${at},"uid":"${uid}","state":"${state}","value":${JSON.stringify(value)},"group":${group}}\n`;
}

const LINE_START =
  /\{"t":"(submit|start|end)","at":[\d.]+,"uid":"(task\.\d+)"(?:,"state":"(\w+)"|(?=,"kind"|,"attempt"))/y;

/** The type, uid and state of such a line at that index, at a third of the cost of parsing it. */
export function skimTaskLine(text: string, index: number): JournalRecord | undefined {
  LINE_START.lastIndex = index;
  const found = LINE_START.exec(text);
  return found ? ({ t: found[1], uid: found[2], state: found[3] } as JournalRecord) : undefined;
}

/** All calls of one task have the same list. */
let latest = { names: [] as string[], json: "[]" };

function listOf(names: string[]): string {
  if (latest.names !== names) latest = { names, json: JSON.stringify(names) };
  return latest.json;
}

function quote(text: string): string {
  let known = quoted.get(text);
  if (known === undefined) {
    if (quoted.size > 1000) quoted.clear();
    known = JSON.stringify(text);
    quoted.set(text, known);
  }
  return known;
}
