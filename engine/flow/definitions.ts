import type { CodeRef } from "./events.ts";

export type TaskBody = (...args: never[]) => unknown;

export interface Definition {
  code: CodeRef;
  body: TaskBody;
  backend: string | undefined;
}

/** The module of the tasks that every worker has without loading anything. */
export const BUILT_IN = "flowscope:built-in";

const byName = new Map<string, Definition[]>();
const watchers = new Set<(definition: Definition) => void>();

/** A worker that loads the same module makes the same definitions in the same order. */
export function define(module: string, name: string, body: TaskBody, backend?: string): CodeRef {
  const namesakes = byName.get(`${module} ${name}`) ?? [];
  const definition = { code: { module, name, ordinal: namesakes.length }, body, backend };
  byName.set(`${module} ${name}`, [...namesakes, definition]);
  for (const watcher of watchers) watcher(definition);
  return definition.code;
}

export function findDefinition({ module, name, ordinal }: CodeRef): TaskBody | undefined {
  return byName.get(`${module} ${name}`)?.[ordinal]?.body;
}

/** Tells of every definition in this thread, past and future. */
export function watchDefinitions(watcher: (definition: Definition) => void): void {
  for (const namesakes of byName.values()) namesakes.forEach(watcher);
  watchers.add(watcher);
}

/** Gives back its argument: for a step that must be on the record as a task, and has nothing to compute. */
export const PASS_THROUGH = { body: (value: unknown): unknown => value, name: "pass_through" };
export const passThroughCode: CodeRef = define(BUILT_IN, PASS_THROUGH.name, PASS_THROUGH.body);
