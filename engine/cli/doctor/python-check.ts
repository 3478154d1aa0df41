import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { detectPython, resolvePython } from "../../backends/python/interpreter.ts";
import { packageRoot } from "../../system/installation.ts";
import { failed, ok, warning, type Finding } from "./finding.ts";

const MAX_WAIT_MS = 60_000;
const MIN_GRAPH_MINOR = 11;

/** Through the launcher of every worker, which refuses an old Python. The working folder's files are not imported. */
const PROBE = `
import sys
sys.path = [folder for folder in sys.path if folder]
import os, runpy
runpy.run_path(os.path.join(sys.argv[1], "python", "launch.py"))
import flowscope, importlib.metadata, platform
graphs = next(iter(importlib.metadata.distributions(name="langgraph")), None)
print("\\nflowscope-python", platform.python_version(), graphs.version if graphs else "")
`;

/** The interpreter that a new run here would get. */
export function checkPython(workspace: string, flag: string | undefined): Finding {
  const named = flag ?? process.env.FLOWSCOPE_PYTHON;
  const command = named ? resolvePython(named) : detectPython(workspace).command;
  const options = { encoding: "utf8", timeout: MAX_WAIT_MS, killSignal: "SIGKILL" } as const;
  const { stdout, stderr, error } = spawnSync(command, ["-B", "-c", PROBE, packageRoot], options);
  const [, version, graphs] = /^flowscope-python (\S+) (\S*)/m.exec(stdout ?? "") ?? [];
  if (version === undefined) {
    const cause = error ? causeOf(error) : stderr.trim().split("\n").at(-1) || "it is not Python";
    const fix = `Activate an environment with Python 3.${MIN_GRAPH_MINOR} or later, make one as .venv in the workspace, or name one with --python PATH.`;
    const detail = `${command} cannot run Python tasks: ${cause}.`;
    const isNeeded = named || fs.readdirSync(workspace).some((name) => name.endsWith(".py"));
    return isNeeded ? failed(detail, fix) : warning(`${detail} TypeScript campaigns need none.`, fix);
  }
  const python = `Python ${version} at ${command}`;
  if (Number(version.split(".")[1]) < MIN_GRAPH_MINOR)
    return warning(
      `${python} runs tasks, but no graphs.`,
      `For graphs, use Python 3.${MIN_GRAPH_MINOR} or later.`,
    );
  if (!graphs)
    return warning(`${python} has no LangGraph.`, `For graphs: ${command} -m pip install langgraph`);
  return ok(`${python}, with LangGraph ${graphs}.`);
}

function causeOf({ code, message }: NodeJS.ErrnoException): string {
  if (code === "ETIMEDOUT") return `it did not answer in ${MAX_WAIT_MS / 1000} s`;
  if (code === "EACCES") return "it is not a program that you may run";
  return code === "ENOENT" ? "there is no such file" : message;
}
