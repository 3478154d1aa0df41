/**
 * Python workers: which interpreter runs them, and how one is started. They are always processes, and speak the same
 * protocol as any other worker. Their code is `python/flowscope`, which is installed nowhere.
 */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { PythonChoice, PythonSetup } from "../../flow/python.ts";
import type { RunInfo } from "../../flow/scope.ts";

export interface PythonOption {
  /** The interpreter for Python tasks and agents, or its environment's folder. Default: the run's. */
  python?: string | undefined;
}

/** A path to an interpreter or to an environment, from the working folder, or a name to find on PATH. */
export function resolvePython(given: string): string {
  const named = given.replace(/^~(?=\/)/, () => os.homedir());
  const inside = path.resolve(named, "bin", "python");
  if (fs.existsSync(inside)) return inside;
  return named.includes("/") ? path.resolve(named) : (onPath(named) ?? named);
}

/** What the surroundings give, when nobody has named an interpreter. */
export function detectPython(workspace: string, env = process.env): PythonChoice {
  const candidates = [
    [env.VIRTUAL_ENV, "environment"],
    [env.CONDA_PREFIX, "environment"],
    [path.join(workspace, ".venv"), "workspace"],
  ] as const;
  for (const [folder, from] of candidates) {
    // Not its real path: a virtual environment is known by the link.
    const command = folder && path.join(folder, "bin", "python");
    if (command && fs.existsSync(command)) return { command, from };
  }
  return { command: onPath("python3", env) ?? "python3", from: "path" };
}

/** The run as one backend's workers see it. */
export function withPython(run: RunInfo, { python }: PythonOption): RunInfo {
  if (python === undefined || !run.python) return run;
  return { ...run, python: { ...run.python, command: python, from: "backend", recorded: false } };
}

/** On the host that is to run it, where a cluster's `setup` lines may have loaded another Python. */
export function interpreterHere(setup: PythonSetup): PythonSetup {
  if (setup.from === "backend") return { ...setup, command: resolvePython(setup.command) };
  if (setup.from === "flag" || setup.from === "variable") return setup;
  const here = detectPython(setup.workspace);
  return here.command === setup.detected ? setup : { ...setup, ...here, recorded: false };
}

export const ORIGINS: Record<PythonChoice["from"], string> = {
  backend: "from the backend's python option",
  flag: "from --python",
  variable: "from FLOWSCOPE_PYTHON",
  environment: "from the active environment",
  workspace: "from the workspace's .venv",
  path: "from PATH",
};

export function unusablePython({ command, from, recorded }: PythonSetup, cause: string): string {
  const origin = recorded ? "which this run recorded" : ORIGINS[from];
  const where = from === "backend" ? "in that option" : "with --python PATH";
  return `The interpreter ${command}, ${origin}, cannot run Python tasks: ${cause}. Name a Python 3.10 or later ${where}.`;
}

function onPath(name: string, env = process.env): string | undefined {
  return env.PATH?.split(path.delimiter)
    .map((folder) => path.resolve(folder, name))
    .find((file) => fs.existsSync(file) && fs.statSync(file).isFile());
}
