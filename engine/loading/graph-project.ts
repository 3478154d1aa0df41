// A LangGraph project's `langgraph.json`.
import fs from "node:fs";
import path from "node:path";
import { InputError } from "../system/input-error.ts";
import { userJson } from "../system/user-text.ts";

export interface GraphProject {
  /** By name: `file:export`, with the file from the project's folder. */
  graphs: Map<string, string>;
  /** A file, or the variables themselves. */
  env: string | Record<string, string>;
  /** Whether it asks for a store that is searched by meaning. */
  hasIndex: boolean;
  /** For a project in Python: those of its `dependencies` that are folders. */
  folders: string[] | undefined;
}

export interface GraphEntry {
  name: string;
  /** As it is written, which in Python may be a module's name. */
  source: string;
  file: string;
  exported: string;
}

const MAX_BYTES = 1 << 20;
const EXAMPLE = '{ "graphs": { "agent": "./src/agent.ts:graph" } }';

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function isGraphProject(file: string): boolean {
  return path.extname(file).toLowerCase() === ".json";
}

/** Reading it runs none of the project's code. */
export function readGraphProject(file: string): GraphProject {
  if (fs.statSync(file).size > MAX_BYTES)
    throw new InputError(
      `${file} is over 1 MiB, which is too large for a langgraph.json. Name the project's own file.`,
    );
  const json = userJson(fs.readFileSync(file), file);
  const { graphs, env, dependencies, node_version: nodeVersion, store } = isObject(json) ? json : {};
  if (!isObject(graphs) || Object.keys(graphs).length === 0)
    throw new InputError(`${file} lists no graphs. A langgraph.json has the form ${EXAMPLE}.`);
  const entries = Object.entries(graphs).map(([name, entry]) => {
    const target = isObject(entry) ? entry.path : entry;
    if (typeof target === "string" && target.trim() !== "") return [name, target.trim()] as const;
    throw new InputError(`${file}: the graph "${name}" must be "FILE:EXPORT" or { "path": "FILE:EXPORT" }.`);
  });
  if (env != null && typeof env !== "string" && !isObject(env))
    throw new InputError(`${file}: "env" must be the name of a file, or an object of variables.`);
  const variables = Object.entries(isObject(env) ? env : {}).flatMap(([name, value]): [string, string][] =>
    value === null ? [] : [[name, typeof value === "string" ? value : JSON.stringify(value)]],
  );
  return {
    graphs: new Map(entries),
    hasIndex: isObject(store) && isObject(store.index),
    folders:
      Array.isArray(dependencies) && nodeVersion === undefined ? localFolders(file, dependencies) : undefined,
    env: typeof env === "string" ? inProject(file, env) : Object.fromEntries(variables),
  };
}

/** The graph of that name; with no name, the only one. */
export function chooseGraph(file: string, { graphs }: GraphProject, wanted: string | undefined): GraphEntry {
  const names = [...graphs.keys()];
  const name = wanted ?? (names.length === 1 ? names[0] : undefined);
  const target = graphs.get(name ?? "");
  if (name === undefined || target === undefined) {
    const problem = name === undefined ? "has several graphs" : `has no graph "${name}"`;
    throw new InputError(`${file} ${problem}. Choose one with --graph: ${names.join(", ")}.`);
  }
  const [, source = "", exported = "default"] = /^(.*?)(?::([^:/\\]+))?$/s.exec(target) ?? [];
  return { name, source, file: inProject(file, source), exported: exported.trim() };
}

function localFolders(file: string, dependencies: unknown[]): string[] {
  return dependencies.flatMap((one) =>
    typeof one === "string" && /^[./]/.test(one) ? inProject(file, one) : [],
  );
}

/** A project that was written on Windows may have its backslashes. */
function inProject(file: string, relative: string): string {
  return path.resolve(path.dirname(file), relative.trim().replaceAll("\\", "/"));
}
