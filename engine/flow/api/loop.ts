import type { Loop } from "../backend.ts";
import { checkOptions } from "../task-options.ts";

const methods = new WeakSet<object>();
/** By instance and name, so that a loop stays one when it is overridden, or wrapped by another decorator. */
const intervals = new WeakMap<object, Map<string, number>>();

/** Has an agent run this method again and again, between its actions. `intervalMs` is the wait after each tick. */
export function loop(options: {
  intervalMs: number;
}): (method: () => unknown, context: ClassMethodDecoratorContext<object>) => void {
  const intervalMs = options?.intervalMs;
  if (!Number.isFinite(intervalMs) || intervalMs < 0)
    throw new TypeError("A loop needs an interval of 0 or more, as in @loop({ intervalMs: 500 }).");
  checkOptions("loop()", options, { intervalMs: ["a number", Number.isFinite] });
  return (method, context) => {
    if (typeof context !== "object")
      throw new TypeError("@loop is a standard decorator. Turn off experimentalDecorators for this file.");
    const { kind, name } = context;
    if (kind !== "method" || context.static || context.private || typeof name !== "string")
      throw new TypeError(`${String(name)} cannot be a loop: @loop is for a public method of an agent.`);
    if (name === "onStartup" || name === "onShutdown")
      throw new TypeError(`${name} cannot be a loop. Put @loop on a method of its own.`);
    methods.add(method);
    context.addInitializer(function () {
      intervals.set(this, (intervals.get(this) ?? new Map<string, number>()).set(name, intervalMs));
    });
  };
}

export function isLoop(method: object): boolean {
  return methods.has(method);
}

export function hasLoop(agent: object, name: string): boolean {
  return intervals.get(agent)?.has(name) ?? false;
}

export function loopsOf(agent: object): Loop[] {
  return [...(intervals.get(agent) ?? [])].map(([name, intervalMs]) => ({ name, intervalMs }));
}
