import { inspect } from "node:util";
import type { Resources } from "../../../flow/scope.ts";
import { checkOptions, COUNT, TEXT, type Rule } from "../../../flow/task-options.ts";
import type { WorkDirOption } from "../../local-options.ts";
import type { PythonOption } from "../../python/interpreter.ts";

interface CommonOptions extends WorkDirOption, PythonOption {
  partition?: string | undefined;
  account?: string | undefined;
  qos?: string | undefined;
  timeMinutes?: number | undefined;
  nodes?: number | undefined;
  /** On each node, as `memoryMb` and `gpus` are. */
  cpus?: number | undefined;
  memoryMb?: number | undefined;
  gpus?: number | undefined;
  /** More options for sbatch, one in each string: `["--constraint=a100", "--exclusive"]`. */
  directives?: string[] | undefined;
  /** Lines of bash that run on the node before Node starts: `["module load lammps"]`. */
  setup?: string[] | undefined;
  /** Node on the compute nodes: a path, or a name to find on PATH after `setup`. Default: the one that runs the campaign. */
  nodePath?: string | undefined;
  /** How long to wait for room under a limit on the number of jobs, while none of yours is in the queue. Default 60. */
  submitWaitMinutes?: number | undefined;
}

export interface JobsOptions extends CommonOptions {
  /** Each attempt is a batch job. */
  mode: "jobs";
  /** The most jobs that are queued or running at once. Default 1000. */
  maxJobs?: number | undefined;
  /** How long a file may take to be seen from another host. Default 30. */
  fileLagSeconds?: number | undefined;
}

export interface PilotOptions extends CommonOptions {
  /** Tasks and agents run on long-lived workers in one allocation, which has a slot for each CPU. */
  mode: "pilot";
  /** Default: the one that the campaign runs in, if there is one and it is large enough. */
  allocation?: "current" | "new" | undefined;
  /** How long it keeps an allocation in which nothing runs. Default: 10, or for as long as an agent lives there. */
  idleMinutes?: number | undefined;
}

export type SlurmOptions = JobsOptions | PilotOptions;

const NAME: Rule = [
  "a name as Slurm knows it, with no spaces",
  (value) => typeof value === "string" && /^[^\s\p{Cc}]+$/u.test(value),
];
const LINES: Rule = [
  "an array of strings",
  (value) => Array.isArray(value) && value.every((line) => typeof line === "string"),
];
const amount = (wanted: string, holds: (value: number) => boolean): Rule => [
  wanted,
  (value) => Number.isFinite(value) && holds(value as number),
];
const POSITIVE = amount("a number above 0", (value) => value > 0);
const MINUTES: Rule = ["a number from 0, or Infinity", (value) => typeof value === "number" && value >= 0];
const COMMON: Record<keyof CommonOptions | "mode", Rule> = {
  mode: ['"jobs" or "pilot"', (value) => value === "jobs" || value === "pilot"],
  partition: NAME,
  account: NAME,
  qos: NAME,
  timeMinutes: POSITIVE,
  nodes: COUNT,
  cpus: COUNT,
  memoryMb: POSITIVE,
  gpus: amount("a whole number from 0", (value) => Number.isInteger(value) && value >= 0),
  directives: LINES,
  setup: LINES,
  nodePath: TEXT,
  submitWaitMinutes: MINUTES,
  workDir: TEXT,
  python: TEXT,
};
const OF_MODE: Record<SlurmOptions["mode"], Record<string, Rule>> = {
  jobs: { maxJobs: COUNT, fileLagSeconds: amount("a number from 0", (value) => value >= 0) },
  pilot: {
    allocation: ['"current" or "new"', (value) => value === "current" || value === "new"],
    idleMinutes: MINUTES,
  },
};

/** sbatch's options by which jobs are found and followed. */
const RESERVED = /^--(array|job-name|output|error|open-mode|chdir|wrap|wait|test-only|quiet)(=|$)/;
/** Those that a task's `resources` must be able to override, or that size a pilot. */
const AS_OPTION: Record<string, keyof CommonOptions> = {
  "--time": "timeMinutes",
  "--nodes": "nodes",
  "--cpus-per-task": "cpus",
};

export function checkSlurmOptions(options: SlurmOptions): void {
  checkOptions("slurm()", { mode: options?.mode }, COMMON, ["mode"]);
  const owner = `slurm({ mode: "${options.mode}" })`;
  checkOptions(owner, options, { ...COMMON, ...OF_MODE[options.mode] });
  for (const directive of options.directives ?? []) {
    const fault = directiveFault(directive);
    if (fault) throw new TypeError(`${owner}: the directive ${inspect(directive)} ${fault}`);
  }
}

function directiveFault(directive: string): string | undefined {
  if (!/^--[a-z][\w-]*(=\P{Cc}*)?$/u.test(directive) || /\s--?[a-z]/i.test(directive))
    return 'must be one long option of sbatch, with no #SBATCH before it, such as "--constraint=a100".';
  if (/=(["']).*\1$/.test(directive)) return "has quotes, which no shell will remove. Leave them out.";
  if (RESERVED.test(directive)) return "is one that Flowscope sets itself. Leave it out.";
  const option = AS_OPTION[directive.split("=")[0] ?? ""];
  return option && `has an option of its own. Use ${option} instead.`;
}

/** What to ask Slurm for, as sbatch's arguments. No shell reads them, and none is written into a script. */
export function requestArgs(options: SlurmOptions, resources: Resources = {}): string[] {
  const size = (key: keyof Resources): number | undefined => {
    const value = resources[key] ?? options[key];
    return value && Number.isFinite(value) ? Math.ceil(value) : undefined;
  };
  const [memory, gpus] = [size("memoryMb"), size("gpus")];
  const flags = {
    partition: options.partition,
    account: options.account,
    qos: options.qos,
    time: size("timeMinutes"),
    nodes: options.nodes ?? 1,
    "cpus-per-task": size("cpus"),
    mem: memory && `${memory}M`,
    gres: gpus && `gpu:${gpus}`,
  };
  return [
    ...(options.directives ?? []),
    ...Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`)),
  ];
}
