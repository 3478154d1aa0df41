import type { Backend } from "../flow/backend.ts";
import { stackAbove, topLevelModule } from "../flow/api/call-site.ts";
import { checkOptions, TEXT, type Rule } from "../flow/task-options.ts";
import { ON_CHANGE, type OnChange } from "../identity/changes.ts";
import type { Limits } from "../store/journal/budget-records.ts";
import { checkHook } from "./hook.ts";
import { checkLimits } from "./limits.ts";

/** The part of a zod object that a campaign needs. */
export interface SettingsSchema<Input = unknown, Output = unknown> {
  readonly "~standard": { readonly types?: { readonly input: Input; readonly output: Output } | undefined };
}

export interface RunContext<Settings> {
  settings: Settings;
  id: string;
  /** The run's folder. */
  dir: string;
}

export interface CampaignOptions<Input, Settings, Result> {
  name: string;
  /** A zod object. Its fields become the command line's flags and the window's form. */
  settings?: SettingsSchema<Input, Settings>;
  /** By name; the first is the default. With none there is one `threads` backend. */
  backends?: Record<string, Backend> | ((settings: Settings) => Record<string, Backend>);
  /** `ignore` lists paths in the result that may differ between runs that agree, such as `events[*].started`. */
  compare?: { ignore?: string[] };
  /** What a resume does when recorded work no longer fits. By default it stops only where that is proved wrong. */
  onChange?: "stop" | "keep" | "rerun";
  /** At a limit, new tasks and steps are held, and the run is paused until the limit is raised. */
  limits?: Limits | undefined;
  /** Hears of a question, a limit, a failure and an ending: a webhook's URL, or a command's `argv`. */
  notify?: string | readonly string[] | undefined;
  run(context: RunContext<Settings>): Result | Promise<Result>;
}

export type Campaign<Input = unknown, Settings = unknown, Result = unknown> = Readonly<
  CampaignOptions<Input, Settings, Result>
>;

export interface CampaignSite {
  /** Undefined for one that is defined inside a function. */
  module: string | undefined;
  stack: string;
}

/** Every campaign that this thread has defined. */
export const campaigns = new Map<Campaign, CampaignSite>();

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;
const RULES: Record<string, Rule> = {
  name: TEXT,
  settings: ["a zod object: z.object({ … })", (value) => isObject(value) && "~standard" in value],
  backends: [
    "an object of backends, or a function that gives one",
    (value) => isObject(value) || typeof value === "function",
  ],
  compare: [
    "{ ignore: [paths] }",
    (value) =>
      isObject(value) &&
      Object.entries(value).every(([key, paths]) => key === "ignore" && Array.isArray(paths)),
  ],
  onChange: ['"stop", "keep" or "rerun"', (value) => ON_CHANGE.includes(value as OnChange)],
  limits: ["an object, such as { tasks: 200 }", (value) => isObject(value) && !Array.isArray(value)],
  // Checked apart, since an error here would quote the URL.
  notify: ["", () => true],
  run: ["a function", (value) => typeof value === "function"],
};

/** A program with its settings and backends. Make it a file's default export. */
export function campaign<Result, Input = Record<string, never>, Settings = Record<string, never>>(
  options: CampaignOptions<Input, Settings, Result>,
): Campaign<Input, Settings, Result> {
  checkOptions("campaign()", options, RULES, ["name", "run"]);
  if (options.limits) checkLimits(options.limits);
  if (options.notify !== undefined) checkHook(options.notify);
  const defined = Object.freeze({ ...options });
  campaigns.set(defined as Campaign, { module: topLevelModule(campaign), stack: stackAbove(campaign) });
  return defined;
}
