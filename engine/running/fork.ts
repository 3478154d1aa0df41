import fs from "node:fs";
import path from "node:path";
import { now } from "../system/clock.ts";
import { outputPath } from "../flow/output-files.ts";
import { uidOf } from "../flow/uid.ts";
import { InputError } from "../system/input-error.ts";
import type { ForkHeader, ForkOrigin } from "../store/journal/control-records.ts";
import { journalLine, journalPath, readJournal } from "../store/journal/journal-file.ts";
import type { HeaderRecord, JournalRecord } from "../store/journal/records.ts";
import { ValueStore } from "../store/journal/value-store.ts";
import { decode } from "../values/decode.ts";
import { encode } from "../values/encode.ts";
import { unshare, type EncodedObject } from "../values/encoded.ts";
import { publish } from "../system/publish.ts";
import { newHeader } from "./thread/live-run.ts";
import type { ForkPlan } from "./plan.ts";

export interface ForkPoint extends ForkPlan, ForkHeader {
  origin: ForkOrigin;
  header: HeaderRecord;
  /** The parent's records that the fork shares. */
  past: JournalRecord[];
  /** The edits that the parent made before the same step, which its past stops short of. */
  inherited: EncodedObject;
}

/** The parent's own affairs, which are no part of the past that a fork shares. */
const PRIVATE = new Set(["run", "pause", "continue", "controls", "fork"]);

export function forkPoint(plan: ForkPlan): ForkPoint {
  const records = [...readJournal(plan.parent)];
  const parent = path.basename(plan.parent);
  const { past, step } =
    typeof plan.at === "number" ? beforeStep(records, plan.at, parent) : beforeWork(records, plan.at, parent);
  const keys = new Set(
    records.flatMap((record) => (record.t === "graph" ? (record.drawing?.keys ?? []) : [])),
  );
  for (const key of Object.keys(decode(plan.state) as object)) {
    if (step === null)
      throw new InputError(`${plan.at} is not inside a graph, so there is no state to edit there.`);
    if (!keys.has(key))
      throw new InputError(`The state has no key "${key}". Its keys are ${[...keys].join(", ")}.`);
  }
  const origin = { parent, step, uid: typeof plan.at === "string" ? plan.at : null };
  return {
    ...plan,
    origin,
    header: records[0] as HeaderRecord,
    past: past.filter(({ t }) => !PRIVATE.has(t)),
    inherited: typeof plan.at === "number" ? editsBefore(records, plan.at, new ValueStore(plan.parent)) : {},
    cyclesBeside: cyclesBeside(records, past, step),
  };
}

function editsBefore(records: JournalRecord[], step: number, values: ValueStore): EncodedObject {
  const edits = records.flatMap((record) =>
    record.t === "edit" && record.step === step ? [unshare(values.get(record.args ?? record.value))] : [],
  );
  return Object.assign({}, ...edits) as EncodedObject;
}

function cyclesBeside(
  records: JournalRecord[],
  past: JournalRecord[],
  step: number | null,
): number[] | undefined {
  const forked = records.find((record) => record.t === "step" && record.step === step);
  if (forked?.t !== "step") return undefined;
  const open = new Map<string, number>();
  for (const record of past) {
    if (record.t === "submit" && record.kind === "cycle") open.set(record.uid, record.place?.cycle ?? 0);
    if (record.t === "end") open.delete(record.uid);
  }
  const beside = [...open.values()].filter((cycle) => cycle !== forked.cycle);
  return beside.length > 0 ? beside : undefined;
}

function beforeStep(
  records: JournalRecord[],
  step: number,
  id: string,
): { past: JournalRecord[]; step: number } {
  const cut = records.findIndex((record) => record.t === "step" && record.step === step);
  const found = records[cut];
  if (found?.t === "step") {
    const past = records.slice(0, cut);
    if (past.some((record) => record.t === "step" && record.cycle === found.cycle)) return { past, step };
    // The cycle begins afresh, so that changed settings reach its input.
    const thread = uidOf("cycle", found.cycle + 1);
    const begun = (record: JournalRecord): boolean =>
      "thread" in record ? record.thread === thread : record.t === "edge" && record.cycle === found.cycle;
    return { past: past.filter((record) => !begun(record)), step };
  }
  const last = records.findLastIndex((record) => record.t === "state");
  const state = records[last];
  const count = state?.t === "state" ? state.step + 1 : 0;
  if (count === 0) throw new InputError(`Run ${id} has finished no step. Fork it at a task's uid instead.`);
  if (step !== count)
    throw new InputError(`Run ${id} has no step ${step}. Fork it at a step from 0 to ${count}.`);
  const closed = records.findLastIndex(
    (record) => record.t === "end" && record.uid.startsWith("cycle.") && record.state === "done",
  );
  return { past: records.slice(0, Math.max(last, closed) + 1), step };
}

function beforeWork(
  records: JournalRecord[],
  uid: string,
  id: string,
): { past: JournalRecord[]; step: number | null } {
  const cut = records.findIndex((record) => record.t === "submit" && record.uid === uid);
  const found = records[cut];
  if (found?.t !== "submit") {
    throw new InputError(
      `Run ${id} has no component "${uid}". Give a step's number, or a uid from flowscope show ${id}.`,
    );
  }
  return { past: records.slice(0, cut), step: found.place?.step ?? null };
}

/** The fork gets its own links to all that it shares, so that deleting the parent takes nothing from it. */
export function writeFork(
  { parent, origin, header, past, state, inherited, cyclesBeside }: ForkPoint,
  dir: string,
  key: string | undefined,
): void {
  for (const folder of ["values", "files"]) share(path.join(parent, folder), path.join(dir, folder));
  for (const record of past) {
    if (record.t !== "start") continue;
    for (const stream of ["stdout", "stderr"] as const) {
      const [from = "", to = ""] = [parent, dir].map((run) =>
        outputPath(run, record.uid, record.execution, stream),
      );
      if (fs.existsSync(from)) fs.cpSync(from, to, { mode: fs.constants.COPYFILE_FICLONE });
    }
  }
  const first = {
    ...newHeader(dir, { campaign: header.campaign, file: header.file, key, fork: origin }),
    spanPrefix: header.spanPrefix,
    cyclesBeside,
  };
  const own = encode(decode(state), { dir }) as EncodedObject;
  const edits = new ValueStore(dir).put({ ...inherited, ...own });
  const records = [first, ...past, { t: "fork", at: past.at(-1)?.at ?? now(), value: edits }];
  publish(journalPath(dir), records.map(journalLine).join(""));
}

function share(from: string, to: string): void {
  if (!fs.existsSync(from)) return;
  fs.mkdirSync(to, { recursive: true });
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    if (entry.isDirectory()) share(source, target);
    else if (!entry.name.endsWith(".draft")) fs.linkSync(source, target);
  }
}
