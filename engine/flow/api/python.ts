import path from "node:path";
import { inspect } from "node:util";
import { sourceFileOf } from "../../values/classes.ts";
import { declareVersion, defineForeign } from "../definitions.ts";
import type { CodeRef } from "../events.ts";
import { importOf, pythonModule } from "../python.ts";
import { checkTaskOptions, type TaskOptions } from "../task-options.ts";
import { Agent, foreignAgents } from "./agent.ts";
import { callingModule, stackAbove } from "./call-site.ts";
import { callable, type Task } from "./task.ts";

const TARGET = /^(?<file>.+\.py):(?<name>[\p{ID_Continue}.]+)$/su;

/** A Python function as a task. `target` is as in `"./sim.py:relax"`, with the path from the calling file. */
export function pythonTask<Args extends unknown[] = unknown[], Result = unknown>(
  options: TaskOptions,
  target: string,
): Task<Args, Result> {
  checkTaskOptions(options);
  const code = codeOf(`Task "${options.name}"`, target, "./sim.py:relax", callingModule(pythonTask));
  defineForeign(code, options.backend);
  declareVersion(options.name, options.version);
  return callable(options, { code, site: stackAbove(pythonTask), local: undefined });
}

/** A Python class for `launch`. `target` is as in `"./model.py:Surrogate"`, with the path from the calling file. */
export function pythonAgent<Actions = Record<string, (...args: unknown[]) => unknown>>(
  target: string,
): new (...args: unknown[]) => Agent & Actions {
  const code = codeOf("pythonAgent()", target, "./model.py:Surrogate", callingModule(pythonAgent));
  const Class = Object.defineProperty(class extends Agent {}, "name", { value: code.name });
  foreignAgents.set(Class, code);
  return Class as new () => Agent & Actions;
}

function codeOf(owner: string, target: unknown, example: string, caller: string | undefined): CodeRef {
  const { file, name } = (typeof target === "string" && TARGET.exec(target)?.groups) || {};
  if (file === undefined || name === undefined)
    throw new TypeError(
      `${owner} needs a Python file and a name in it, as in "${example}", and got ${inspect(target)}.`,
    );
  if (/[.#]/.test(path.basename(file, ".py")))
    throw new TypeError(`${owner}: Python cannot import ${file}, whose name has a dot or a #. Rename it.`);
  const module = pythonModule(importOf(path.resolve(folderOf(caller), file)));
  return { runtime: "python", module, name, ordinal: 0 };
}

/** A notebook's cell is compiled in a hidden folder beside the notebook. */
function folderOf(module: string | undefined): string {
  if (module === undefined) return process.cwd();
  return path.dirname(sourceFileOf(module)).replace(/[\\/]\.flowscope[\\/]cells[\\/][^\\/]+$/, "");
}
