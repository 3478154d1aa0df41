import { inspect } from "node:util";
import { decode } from "../values/decode.ts";
import { tagged, unshare, type Encoded } from "../values/encoded.ts";
import type { Resources, RetryPlan } from "./scope.ts";

type ErrorClass = abstract new (...args: never[]) => Error;

export interface RetryOptions {
  /** Attempts in all, the first included. */
  maxAttempts: number;
  /** The wait before the second attempt. Default 0. */
  delayMs?: number;
  /** Each later wait is this many times the one before. Default 1. */
  factor?: number;
  /** From 0 to 1: each wait is made longer by a random share of itself, up to this. Default 0. */
  jitter?: number;
  /** The errors that deserve another attempt. Default: all. */
  on?: ErrorClass | ((error: Error) => boolean);
}

export interface TaskOptions {
  name: string;
  /** Default: the first that the campaign declares. */
  backend?: string;
  retry?: RetryOptions;
  /** For each attempt, from the moment it starts. */
  timeoutMs?: number;
  resources?: Resources;
  /** Change it to keep a resume from reusing the task's earlier results. */
  version?: string | number;
  /** Takes the result of any run in this workspace that had the same code, version and arguments. */
  cache?: boolean;
}

export type Rule = [wanted: string, holds: (value: unknown) => boolean];

const number = (wanted: string, holds: (value: number) => boolean): Rule => [
  wanted,
  (value) => typeof value === "number" && holds(value),
];
export const TEXT: Rule = ["text that is not empty", (value) => typeof value === "string" && value !== ""];
export const VERSION: Rule = ["text or a number", (value) => /^(string|number)$/.test(typeof value)];
export const COUNT = number("a whole number from 1", (value) => Number.isInteger(value) && value >= 1);
const POSITIVE = number("a number above 0", (value) => value > 0);
export const AMOUNT = number("a number from 0", (value) => value >= 0 && value < Infinity);
const FLAG: Rule = ["true or false", (value) => typeof value === "boolean"];
const OBJECT: Rule = ["an object", (value) => typeof value === "object" && value !== null];

/** A misspelt option would otherwise be a retry or a timeout that silently never happens. */
export function checkOptions(
  owner: string,
  options: unknown,
  rules: Record<string, Rule>,
  required: string[] = [],
): void {
  if (!OBJECT[1](options))
    throw new TypeError(`${owner} needs an object of options, not ${inspect(options)}.`);
  const given = options as Record<string, unknown>;
  for (const key of new Set([...Object.keys(given), ...required])) {
    const rule = Object.hasOwn(rules, key) ? rules[key] : undefined;
    if (!rule) {
      throw new TypeError(
        `${owner} has no option "${key}". Its options are ${Object.keys(rules).join(", ")}.`,
      );
    }
    if ((given[key] !== undefined || required.includes(key)) && !rule[1](given[key])) {
      throw new TypeError(`${owner}: ${key} must be ${rule[0]}, and is ${inspect(given[key])}.`);
    }
  }
}

export function checkTaskOptions(options: TaskOptions): void {
  const owner =
    typeof options?.name === "string" && options.name !== "" ? `Task "${options.name}"` : "A task";
  const rules = {
    name: TEXT,
    backend: TEXT,
    retry: OBJECT,
    timeoutMs: POSITIVE,
    resources: OBJECT,
    version: VERSION,
    cache: FLAG,
  };
  checkOptions(owner, options, rules, ["name"]);
  const { retry, resources } = options;
  if (retry) {
    const on: Rule = ["an error class or a function", (value) => typeof value === "function"];
    const jitter = number("from 0 to 1", (value) => value >= 0 && value <= 1);
    const retryRules = { maxAttempts: COUNT, delayMs: AMOUNT, factor: POSITIVE, jitter, on };
    checkOptions(`${owner}'s retry`, retry, retryRules, ["maxAttempts"]);
  }
  if (resources) {
    const sizes = { cpus: COUNT, gpus: AMOUNT, memoryMb: POSITIVE, timeMinutes: POSITIVE };
    checkOptions(`${owner}'s resources`, resources, sizes);
  }
}

export function retryPlan({ maxAttempts, delayMs = 0, factor = 1, jitter = 0 }: RetryOptions): RetryPlan {
  return { maxAttempts, delayMs, factor, jitter };
}

/** A class is matched by name, since the error was thrown by another thread's copy of it. */
export function retryTest(on: NonNullable<RetryOptions["on"]>, dir: string): (error: Encoded) => boolean {
  if (on !== Error && !(on.prototype instanceof Error)) {
    return (error) => (on as (error: Error) => boolean)(decode(error, { dir }) as Error);
  }
  return (error) => {
    const tag = tagged(unshare(error));
    return tag?.$ === "error" && tag.lineage.includes(on.name);
  };
}
