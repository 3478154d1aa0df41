// Whether a result can be offered to other runs, and the offer itself.
import path from "node:path";
import type { CodeRef } from "../flow/events.ts";
import type { TaskWork } from "../flow/scheduler/task-work.ts";
import { ValueStore } from "../store/journal/value-store.ts";
import { now } from "../system/clock.ts";
import { listed } from "../system/listed.ts";
import type { Encoded } from "../values/encoded.ts";
import { namesOwnFolder, whyLocal, type CallKey } from "./call-key.ts";
import type { Point } from "./copy-result.ts";
import type { Doings } from "./doings.ts";
import type { Entries, Entry } from "./entries.ts";
import type { Sources } from "./sources.ts";

/** The sum of each source file that went into a task's result, or why the result cannot be vouched for. */
export function sourcesOfResult(
  task: TaskWork,
  { code, args }: { code: CodeRef; args: Encoded },
  value: Encoded,
  doings: Doings,
  sources: Sources,
): Entry["sources"] | string {
  const run = path.basename(task.scheduler.run.dir);
  const local =
    whyLocal(value) ??
    (namesOwnFolder(value, run) ? "a path in its run's folders. Return file(path) instead" : undefined);
  const objection = doings.objection ?? (local && `its result holds ${local}`);
  if (objection) return objection;
  if (task.request.command && !doings.inputs) return "its worker did not report its inputs";
  const files = [
    ...new Set([
      ...sources.loaded(code, args),
      // A nested task in TypeScript is in a file that the task imports.
      ...doings.tasks.flatMap(({ request }) =>
        request.code?.runtime === "python" ? sources.loaded(request.code, request.args) : [],
      ),
      ...doings.entries.flatMap((entry) => Object.keys(entry.sources)),
    ]),
  ];
  const edited = files.filter((name) => sources.edited(name));
  if (edited.length > 0) return `${listed(edited)} changed during the run`;
  return whyUnseen(sources, files) ?? Object.fromEntries(files.map((name) => [name, sources.sum(name)]));
}

/** Why an edit to what these files run could go unseen, if it could. */
export function whyUnseen(sources: Sources, files: string[]): string | undefined {
  const loader = sources.loadingByPath(files);
  return loader && `${loader} loads code by a path, where edits are not seen`;
}

/** Makes the task's run a place to find the result, whether it made it or took it. */
export function offer(
  entries: Entries,
  { uid, name, request, scheduler }: TaskWork,
  { key, definition, args }: CallKey,
  facts: Omit<Entry, "holder" | "content">,
  content: [value: Encoded, points: Point[]],
): Entry {
  const values = new ValueStore(scheduler.run.dir);
  const entry = { ...facts, holder: path.basename(scheduler.run.dir), content: values.put(content) };
  const call = { at: now(), uid, definition, version: request.version ?? null, args: values.put(args) };
  entries.add(key, entry, name, call);
  return entry;
}
