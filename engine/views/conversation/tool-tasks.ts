// Which tasks a tool's call has started.
//
// The record has a span for the call, and the node and step of both. Calls that ran side by side in one node are told
// apart by their arguments and names.
import { groupBy } from "../../system/group-by.ts";
import { pageOfRows } from "../../store/index/pages.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import { isCurrent } from "../../store/projection/current-steps.ts";
import type { SpanRow, StepRow, WorkRow } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { GEN_AI } from "../../telemetry/gen-ai.ts";
import { encode } from "../../values/encode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { isContainer, shapeOf } from "../../values/shape.ts";
import { workEntry } from "../panes/work.ts";
import type { Message } from "./messages.ts";
import type { ShownCall } from "./protocol.ts";

const MAX_SPANS = 2000;
const MAX_LISTED = 12;
/** Of a task's arguments, to compare with a call's. */
const MAX_LEAVES = 100;

export type MadeCall = Message["calls"][number] & { answer?: Message };
type CallTasks = Pick<ShownCall, "tasks" | "taskCount" | "ambiguous">;

/** `calls` are in order, up to the last in the state of `current`. */
export function tasksOfCalls(
  data: IndexedRun,
  calls: MadeCall[],
  current: StepRow,
): Map<MadeCall, CallTasks> {
  const byNode = groupBy(
    spansOfCalls(data, calls, current),
    ([, { place }]) => `${place?.step} ${place?.node}`,
  );
  const found = new Map<MadeCall, CallTasks>();
  if (byNode.size === 0) return found;
  const inNodes = "kind = 'task' AND step || ' ' || node IN (SELECT value FROM json_each(?))";
  for (const task of data.tables.work([inNodes, JSON.stringify([...byNode.keys()])])) {
    const together = byNode.get(`${task.step} ${task.node}`) ?? [];
    // What a tool's task starts in turn is listed with that task.
    const direct = together.filter(
      ([, { owner }]) => owner === task.owner || !task.owner?.startsWith("task."),
    );
    const callers = task.superseded ? [] : likeliest(data, task, direct);
    for (const [call] of callers) {
      const own = found.get(call) ?? { tasks: [], taskCount: 0, ambiguous: false };
      if (own.taskCount++ < MAX_LISTED) own.tasks.push(workEntry(task));
      own.ambiguous ||= callers.length > 1;
      found.set(call, own);
    }
  }
  return found;
}

/** From the end, since ids need not be unique. A call with no answer can only be running in the current step. */
function spansOfCalls({ tables }: IndexedRun, calls: MadeCall[], current: StepRow): [MadeCall, SpanRow][] {
  if (calls.length === 0) return [];
  const isTool = `name = 'spans' AND json ->> '$.attributes."${GEN_AI.operation}"' = 'execute_tool'`;
  const spans = pageOfRows<SpanRow>(tables, [[isTool]], -1, MAX_SPANS)
    .rows.filter(({ owner, place }) => place?.step !== undefined && isCurrent(tables, owner, place.step))
    .sort((a, b) => (a.place?.step ?? 0) - (b.place?.step ?? 0));
  return calls.toReversed().flatMap((call): [MadeCall, SpanRow][] => {
    const at = spans.findLastIndex(({ attributes, place }) => {
      const running = place?.step === current.step && current.after === undefined;
      const id = attributes[GEN_AI.toolCallId] ?? call.id;
      return running === !call.answer && id === call.id && attributes[GEN_AI.toolName] === call.name;
    });
    return at === -1 ? [] : [[call, spans.splice(at, 1)[0] as SpanRow]];
  });
}

function likeliest(data: IndexedRun, task: WorkRow, calls: [MadeCall, SpanRow][]): [MadeCall, SpanRow][] {
  // Times fail for a task that a replay has reused, which is older than the call that it now serves.
  const during = calls.filter(([, { at, end = Infinity }]) => task.submitted >= at && task.submitted <= end);
  const candidates = during.length > 0 ? during : calls;
  if (candidates.length < 2) return candidates;
  const given = new Set(leavesOf(readable(data, task.args)));
  const scores = candidates.map(([{ name, args }]) => {
    const leaves = leavesOf(parsed(args));
    const shared = leaves.filter((leaf) => given.has(leaf)).length / Math.max(1, leaves.length);
    return shared + Number(name === task.name);
  });
  const best = Math.max(...scores);
  return candidates.filter((_, index) => scores[index] === best);
}

function leavesOf(node: Encoded, leaves: string[] = []): string[] {
  const shape = shapeOf(node);
  // Python makes 1.0 of a model's 1.
  if (!isContainer(shape)) leaves.push(shape.kind === "number" ? String(Number(shape.text)) : shape.text);
  for (let index = 0; index < shape.size && leaves.length < MAX_LEAVES; index++)
    leavesOf(shape.child(index)[1], leaves);
  return leaves;
}

/** A model's arguments need not be JSON. */
function parsed(args: string): Encoded {
  try {
    return encode(JSON.parse(args));
  } catch {
    return args;
  }
}
