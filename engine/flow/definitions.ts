import type { Version } from "./call.ts";
import type { CodeRef } from "./events.ts";

export type TaskBody = (...args: never[]) => unknown;

export interface Definition {
  code: CodeRef;
  body: TaskBody | undefined;
  backend: string | undefined;
}

/** The module of the tasks that every worker has without loading anything. */
export const BUILT_IN = "flowscope:built-in";

const byModule = new Map<string, Map<string, Definition[]>>();
/** Definitions in another language, which no worker of this one looks up. */
const foreign = new Map<string, Definition>();
const watchers = new Set<(definition: Definition) => void>();

/** A worker that loads the same module makes the same definitions in the same order. */
export function define(module: string, name: string, body: TaskBody, backend?: string): CodeRef {
  const byName = byModule.get(module) ?? new Map<string, Definition[]>();
  const namesakes = byName.get(name) ?? [];
  const definition: Definition = {
    code: { runtime: "node", module, name, ordinal: namesakes.length },
    body,
    backend,
  };
  byModule.set(module, byName.set(name, [...namesakes, definition]));
  for (const watcher of watchers) watcher(definition);
  return definition.code;
}

export function defineForeign(code: CodeRef, backend: string | undefined): void {
  const definition = { code, body: undefined, backend };
  foreign.set(JSON.stringify([code.module, backend]), definition);
  for (const watcher of watchers) watcher(definition);
}

export function findDefinition({ module, name, ordinal }: CodeRef): TaskBody | undefined {
  return byModule.get(module)?.get(name)?.[ordinal]?.body;
}

const versions = new Map<string, Set<Version>>();

export function declareVersion(name: string, version: Version): void {
  versions.set(name, (versions.get(name) ?? new Set<Version>()).add(version));
}

/** The versions that this thread's code has so far given to tasks of that name. */
export function declaredVersions(name: string): Version[] {
  return [...(versions.get(name) ?? [])];
}

/** Tells of every definition in this thread, past and future. */
export function watchDefinitions(watcher: (definition: Definition) => void): void {
  for (const byName of byModule.values()) [...byName.values()].flat().forEach(watcher);
  for (const definition of foreign.values()) watcher(definition);
  watchers.add(watcher);
}

/** Gives back its argument: for a step that must be on the record as a task, and has nothing to compute. */
export const PASS_THROUGH = { body: (value: unknown): unknown => value, name: "pass_through" };
export const passThroughCode: CodeRef = define(BUILT_IN, PASS_THROUGH.name, PASS_THROUGH.body);
