import { bindingIn } from "../../values/classes.ts";
import { constructingModule, stackAbove } from "./call-site.ts";
import { requireContext } from "../async-context.ts";
import { packArguments } from "../future.ts";
import type { CodeRef } from "../events.ts";
import { createHandle, type Handle } from "./handle.ts";
import { isLoop } from "./loop.ts";
import { AMOUNT, checkOptions, TEXT, VERSION } from "../task-options.ts";

let probing = false;

/** Classes that stand for one in another language. */
export const foreignAgents = new WeakMap<object, CodeRef>();

/** Thrown by the base constructor to say where a class is, before any of its own code has run. */
class ClassLocation {
  constructor(readonly module: string | undefined) {}
}

/** A resident object. Its methods are its actions, and run one at a time. */
export abstract class Agent<State = unknown> {
  /** Recorded after every action, and restored on resume. Any other field is for `onStartup` to rebuild. */
  declare state: State;

  constructor() {
    if (probing) throw new ClassLocation(constructingModule());
  }

  /** Runs before the first action, at the start and at each resume. */
  onStartup?(): void | Promise<void>;

  /** Runs when the run ends, however it ends. */
  onShutdown?(): void | Promise<void>;
}

export interface LaunchOptions<Args extends unknown[]> {
  /** Default: the first that the campaign declares. */
  backend?: string;
  /** Default: the name of the class. */
  name?: string;
  /** For the class's constructor. */
  args?: Args;
  /** Raise it when a change makes the recorded state wrong: a resume then starts the agent afresh. */
  version?: string | number;
  /** GPUs that it has to itself while it lives, as a task's `resources.gpus`. */
  gpus?: number;
}

/** Starts an agent that lives until the run ends. Calls on the handle queue until it has started. */
export async function launch<A extends Agent, Args extends unknown[]>(
  Class: new (...args: Args) => A,
  options: LaunchOptions<NoInfer<Args>> = {},
): Promise<Handle<A>> {
  if (!(Class?.prototype instanceof Agent)) throw new TypeError("launch() needs a class that extends Agent.");
  if ("then" in Class.prototype)
    throw new TypeError(
      `${Class.name} has a method "then", which would make its handle pass for a promise. Rename it.`,
    );
  checkOptions("launch()", options, {
    backend: TEXT,
    name: TEXT,
    version: VERSION,
    gpus: AMOUNT,
    args: ["an array", Array.isArray],
  });
  const ambient = requireContext("launch()");
  const { backend, version, gpus, args: given = [] } = options;
  const foreign = foreignAgents.get(Class);
  const code = foreign ?? codeOf(Class, given);
  const name = options.name ?? nameOf(Class, code);
  const local = foreign ? undefined : Class;
  const { dependencies, ...packed } = packArguments([...given], ambient.scope);
  const uid = await ambient.scope.launch(
    { kind: "service", name, backend, version, gpus, code, site: stackAbove(launch), local, ...packed },
    dependencies,
  );
  const actions = foreign ? null : actionsOf(Class.prototype);
  return createHandle({ uid, name, actions }, ambient) as Handle<A>;
}

/** esbuild renames a decorated class that refers to itself, `C` to `_C`. Adding a loop must not make another agent of it. */
function nameOf(Class: { name: string; prototype: object }, code: CodeRef | null): string {
  const written = Class.name.replace(/^_/, "");
  const loops = methodsOf(Class.prototype).some(([, method]) => isLoop(method));
  return loops && code && bindingIn(code.module, written) === Class ? written : Class.name;
}

function codeOf(Class: new (...args: never) => Agent, args: unknown[]): CodeRef | null {
  const module = moduleOf(Class, args);
  return module === undefined ? null : { runtime: "node", module, name: Class.name, ordinal: 0 };
}

function moduleOf(Class: new (...args: never) => Agent, args: unknown[]): string | undefined {
  probing = true;
  try {
    Reflect.construct(Class, args);
  } catch (thrown) {
    if (thrown instanceof ClassLocation) return thrown.module;
    throw thrown;
  } finally {
    probing = false;
  }
  return undefined;
}

function actionsOf(prototype: object): string[] {
  const methods = methodsOf(prototype);
  const actions = new Set(methods.map(([name]) => name));
  for (const [name, method] of methods) if (isLoop(method)) actions.delete(name);
  return [...actions];
}

/** With those that it inherits or overrides. */
function methodsOf(prototype: object): [string, object][] {
  if (prototype === Agent.prototype) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(prototype)).filter(
    ([key, { value }]) => typeof value === "function" && !/^(constructor|onStartup|onShutdown)$/.test(key),
  );
  return [
    ...own.map(([key, { value }]): [string, object] => [key, value as object]),
    ...methodsOf(Object.getPrototypeOf(prototype) as object),
  ];
}
