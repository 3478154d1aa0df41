// Loads users' code: compiles a file into a run's folder, imports it, and finds the campaign or the graph in it.
//
// Loading runs the file's top level, so it happens only on a thread that can be ended. Whatever is wrong with the
// user's code is an `InputError` that names the user's file, never the compiled copy.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "../flow/errors.ts";
import { InputError, isInputError } from "../system/input-error.ts";
import { entryPath } from "../system/installation.ts";
import { preloadLibraries } from "../system/preload.ts";
import { loadSdk } from "../telemetry/install.ts";
import { userFrame } from "../values/error-summary.ts";
import { installGraphLogger } from "../telemetry/graph-logger.ts";
import { campaigns, type Campaign } from "./campaign.ts";
import type { Compiler } from "./compiler.ts";
import { addToEnvironment, loadEnvFile } from "./env-file.ts";
import type { GraphCampaign } from "./graph-campaign.ts";
import { chooseGraph, isGraphProject, readGraphProject, type GraphEntry } from "./graph-project.ts";
import { pythonTarget, type PythonTarget } from "./python-target.ts";

export interface CampaignSource {
  workspace: string;
  file: string;
  /** Which of the file's campaigns, when it has several. */
  name: string | undefined;
}

/** Makes a campaign of a file's export, if that is a graph. A driver provides it, in an entry point of its own. */
export type CampaignOfGraph = (name: string, exported: unknown) => Promise<GraphCampaign | undefined>;

type Exports = Record<string, unknown>;

/** By a file's ending: what to do with one that `run` is not for. */
const OTHER_KINDS: Record<string, string | undefined> = {
  ".ipynb": "is a notebook. Run it with: flowscope notebook FILE",
};

/** The campaign or graph of that name in the file; with no name, its default export or its only one. */
export async function loadCampaign(
  compiler: Compiler,
  { workspace, file, name }: CampaignSource,
  loadPython: (target: PythonTarget) => Promise<Campaign>,
): Promise<Campaign> {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) {
    const what = stats ? "is a folder" : "does not exist";
    throw new InputError(
      `${file} ${what}. Name the campaign's file, such as campaign.ts, campaign.py or langgraph.json.`,
    );
  }
  const otherKind = OTHER_KINDS[path.extname(file)];
  if (otherKind) throw new InputError(`${file} ${otherKind}`);
  const project = isGraphProject(file) ? readGraphProject(file) : undefined;
  if (typeof project?.env === "string") loadEnvFile(project.env);
  else if (project) addToEnvironment(project.env);
  for (const folder of new Set([path.dirname(file), workspace])) loadEnvFile(path.join(folder, ".env"));
  if (project?.hasIndex) {
    console.warn(
      `${path.basename(file)}: "store.index" is ignored, so a search of the store is not ranked by meaning. To have that, compile the graph with an InMemoryStore that has an index.`,
    );
  }
  const python = pythonTarget(file, name);
  if (python) return loadPython(python);
  if (project) return loadProjectGraph(compiler, file, chooseGraph(file, project, name));

  const { url, exported } = await importFile(compiler, file);
  const defined = [...campaigns].filter(([, site]) => site.module === url).map(([found]) => found);
  const found = [
    ...new Set([
      ...(Object.values(exported) as Campaign[]).filter((value) => campaigns.has(value)),
      ...defined,
    ]),
  ];
  const preferred = found.filter((one) => one === exported.default);
  const named = [...preferred, ...found].find((one) => one.name === name);
  const [only, ...others] = named ? [named] : preferred.length > 0 ? preferred : found;
  if (!only) return loadExportedGraph(file, exported, name);
  if (others.length === 0) return only;
  const names = found.map((one) => `"${one.name}"`).join(", ");
  throw new InputError(`${file} has the campaigns ${names}. Make the one to run its default export.`);
}

async function loadProjectGraph(compiler: Compiler, project: string, entry: GraphEntry): Promise<Campaign> {
  const file = await compiler.locate(entry.file);
  if (file === undefined)
    throw new InputError(
      `${project}: the graph "${entry.name}" is in ${entry.file}, which does not exist. Check the path.`,
    );
  const { exported } = await importFile(compiler, file);
  if (!Object.hasOwn(exported, entry.exported)) {
    const known = Object.keys(exported).join(", ") || "nothing";
    throw new InputError(`${project}: ${file} has no export "${entry.exported}". It exports ${known}.`);
  }
  return asCampaign(entry.name, file, exported, entry.exported);
}

/** A graph is named after its export, or after the file if it is the default. */
function loadExportedGraph(file: string, exported: Exports, wanted: string | undefined): Promise<Campaign> {
  const nameOf = (key: string): string => (key === "default" ? path.parse(file).name : key);
  const keys = Object.keys(exported);
  const sign = (key: string, signs: string[]): boolean => signs.some((one) => one in Object(exported[key]));
  const callable = (key: string): boolean => typeof exported[key] === "function" || sign(key, ["then"]);
  const compiled = keys.filter((key) => sign(key, ["lg_is_pregel", "graph"]));
  // A function is called only if its name says that it makes a graph, or the user does.
  const usual = ["default", "graph"].find(
    (key) => compiled.includes(key) || sign(key, ["addNode"]) || callable(key),
  );
  const made = keys.filter(
    (key) => sign(key, ["addNode", "then"]) || (callable(key) && /(graph|agent)$/i.test(key)),
  );
  const offered = usual ? [usual] : compiled.length > 0 ? compiled : made;
  const [key, ...others] =
    wanted === undefined
      ? offered
      : [...keys.filter((one) => one === wanted), ...keys.filter((one) => nameOf(one) === wanted)].slice(
          0,
          1,
        );
  if (key !== undefined && others.length === 0) return asCampaign(nameOf(key), file, exported, key);
  if (offered.length === 0)
    throw new InputError(
      `${file} has no campaign and no graph among its exports. Put export before your graph, or add: export default campaign({ name, run }).`,
    );
  const problem = wanted === undefined ? "has several graphs" : `has no graph "${wanted}"`;
  const names = [...new Set([...offered, ...compiled])].join(", ");
  throw new InputError(`${file} ${problem}. Choose one with --graph: ${names}.`);
}

async function asCampaign(name: string, file: string, exported: Exports, key: string): Promise<Campaign> {
  const { graphCampaign } = (await import(pathToFileURL(entryPath("graph-campaign")).href)) as {
    graphCampaign: CampaignOfGraph;
  };
  const made = await graphCampaign(name, exported[key]);
  if (made) return made;
  throw new InputError(
    `${file}: the export "${key}" is no campaign and no graph. Export a campaign({ name, run }), a LangGraph graph, or a promise or a function that gives a graph.`,
  );
}

async function importFile(compiler: Compiler, file: string): Promise<{ url: string; exported: Exports }> {
  const url = await compiler.compile(fs.realpathSync(file));
  preloadLibraries(url);
  installGraphLogger();
  const exported = (await import(url).catch((error: unknown) => {
    throw blameUser(error, file, compiler.explain(messageOf(error)));
  })) as Exports;
  if (compiler.traces) loadSdk();
  return { url, exported };
}

/** An error from the user's own code before any run exists, as one line that says where. */
export function blameUser(error: unknown, file: string, message = messageOf(error)): InputError {
  if (isInputError(error)) return error;
  const place = userFrame((error as Error | undefined)?.stack ?? "");
  return new InputError(`${place ? `${place.file}:${place.line}` : file}: ${message}`, { cause: error });
}
