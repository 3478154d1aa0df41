import path from "node:path";
import type { Command } from "commander";
import { resolvePython } from "../backends/python/interpreter.ts";
import { describeCampaign } from "../running/describe.ts";
import { forkRun, launchRuns, resumeRun, sendTurn, type LaunchOptions } from "../running/launch.ts";
import type { GivenOptions } from "../running/given-options.ts";
import { newSweepTag, RunQueue } from "../running/sweep.ts";
import { ON_CHANGE } from "../identity/changes.ts";
import type { ReplayOptions } from "../identity/replay.ts";
import { InputError } from "../system/input-error.ts";
import type { RunRow } from "../store/projection/rows.ts";
import { findRun } from "../store/runs/catalogue.ts";
import { readRunRow } from "../store/runs/run-record.ts";
import { runtimeNotice } from "../running/runtime.ts";
import type { Json } from "../values/inspect.ts";
import { RunReporter } from "./run-reporter.ts";
import { RESUME_FLAGS, RUN_FLAGS, START_FLAGS, takeLaterFlags, type LaterValues } from "./later-flags.ts";
import { combinations, settingsHelp, splitPair, splitTarget } from "./setting-flags.ts";
import { print, say } from "./terminal.ts";
import { TypedSettings } from "./typed-settings.ts";
import type { CampaignInfo } from "../loading/setting-fields.ts";
import { checkWebhook } from "../loading/hook.ts";
import { parseLimitFlags } from "../loading/limits.ts";
import { steerLive } from "./live-resume.ts";

const USUAL_PARALLEL = 16;

interface StartFlags {
  set?: string[];
  paused?: boolean;
  detach?: boolean;
  json?: boolean;
}

export interface RunFlags extends StartFlags {
  each?: string[];
  graph?: string;
  input?: string;
  help?: boolean;
}

export interface ResumeFlags extends StartFlags {
  retryFailed?: boolean;
  answer?: string;
}

export interface SendFlags extends StartFlags {
  input?: string;
}

export interface ForkFlags extends StartFlags {
  at: string;
  state?: string[];
}

export async function run(
  workspace: string,
  words: string[],
  flags: RunFlags,
  command: Command,
): Promise<void> {
  if (flags.help) print(command.helpInformation());
  if (flags.help && words.length === 0) return;
  const [target, rest] = splitTarget(words, "the campaign's file");
  const file = path.resolve(target);
  if (flags.help)
    return print(
      settingsHelp(await describeCampaign(workspace, file, { name: flags.graph, given: startOptions(rest) })),
    );
  const input = flags.input === undefined ? undefined : parseJson(flags.input, "--input");
  const typed = new TypedSettings(rest, RUN_FLAGS);
  const settings = combinations(flags.each ?? []).map((pairs) =>
    typed.with([...(flags.set ?? []), ...pairs], input),
  );
  const tags = settings.length > 1 ? [newSweepTag()] : [];
  const reporter = new RunReporter(flags);
  const starting = { ...options(flags, rest, reporter), name: flags.graph };
  const parallel = async (signal: AbortSignal): Promise<number> => {
    // So few start together, and are checked together then. That spares the campaign one loading.
    if (settings.length <= USUAL_PARALLEL && !rest.some((word) => /^--(flowscope-)?parallel\b/.test(word)))
      return Infinity;
    const kinds = new Set<string>();
    const checked = (used: string[]): void => used.forEach((kind) => kinds.add(kind));
    await describeCampaign(workspace, file, { ...starting, settings, checked, signal });
    const allAtOnce = flags.detach === true || flags.paused === true || kinds.has("slurm");
    return parallelOf(typed.later) ?? (allAtOnce ? Infinity : USUAL_PARALLEL);
  };
  const ids = await reporter.followQueue(
    async (signal) =>
      new RunQueue(settings, await parallel(signal), async (batch) => {
        const launched = await launchRuns(workspace, file, batch, { ...starting, signal });
        return launched.map((one) => typed.labelled(one, ...tags));
      }),
  );
  const [tag] = tags;
  if (tag === undefined || ids.length === 0) return;
  if (flags.detach) return say(`The sweep's runs have the tag ${tag}.`);
  const [{ readRuns }, { saySweepGroups }] = await Promise.all([
    import("../client/stored-runs.ts"),
    import("./groups-report.ts"),
  ]);
  const swept = (flags.each ?? []).map((pair) => pair.slice(0, pair.indexOf("=")));
  saySweepGroups(readRuns(workspace, { warn: say, ids }), swept, tag);
}

function parallelOf({ parallel }: LaterValues): number | undefined {
  const typed = parallel?.at(-1);
  if (typed === undefined) return undefined;
  if (/^\d+$/.test(typed.trim()) && Number(typed) > 0) return Number(typed);
  throw new InputError(`--parallel needs a whole number, 1 or more, and got "${typed}".`);
}

export async function resume(workspace: string, words: string[], flags: ResumeFlags): Promise<void> {
  const [target, rest] = splitTarget(words, "the run to resume");
  const dir = findRun(workspace, target);
  const answers = flags.answer === undefined ? [] : [parseJson(flags.answer, "--answer")];
  const reporter = new RunReporter(flags);
  const row = readRunRow(dir);
  const { id, pause, status } = row;
  const [answer] = answers;
  if (answer !== undefined && pause?.reason !== "question" && status !== "interrupted")
    throw new InputError(`Run ${id} is not waiting for an answer. Leave out --answer.`);
  const changes = flags.set !== undefined || flags.retryFailed;
  if (!changes && (await steerLive(dir, row, rest, answer))) return reporter.watch(dir);
  warnOfRuntime(row);
  const chosen: GivenOptions = (info) => {
    if (!info) return startOptions(rest)();
    const [values] = takeLaterFlags(rest, ["on-change", "rerun"], info);
    return {
      ...startOptions(rest)(info),
      replay: { retryFailed: flags.retryFailed, ...replayOptions(values) },
    };
  };
  const typed = new TypedSettings(rest, RESUME_FLAGS);
  const resuming = { ...options(flags, rest, reporter), answers, given: chosen };
  await reporter.follow(
    async (signal) => typed.labelled(await resumeRun(dir, typed.with(flags.set), { ...resuming, signal })),
    "resumed",
  );
}

export async function send(workspace: string, words: string[], flags: SendFlags): Promise<void> {
  const [target, rest] = splitTarget(words, "the run to send to");
  const dir = findRun(workspace, target);
  const input = flags.input === undefined ? undefined : parseJson(flags.input, "--input");
  const reporter = new RunReporter(flags);
  const typed = new TypedSettings(rest, START_FLAGS);
  const turn = (info: CampaignInfo): Record<string, unknown> => {
    const given = typed.with(flags.set, input)(info);
    if (input !== undefined || Object.keys(given).length > 0) return given;
    const keys = info.settings.map(({ flag }) => `--${flag}`).join(", ");
    throw new InputError(`Give the turn's input, with --input JSON or with any of: ${keys}.`);
  };
  const sending = options(flags, rest, reporter);
  await reporter.follow(
    async (signal) => typed.labelled(await sendTurn(dir, turn, { ...sending, signal })),
    "taken its next turn",
  );
}

function replayOptions(values: LaterValues): ReplayOptions {
  const typed = values["on-change"]?.at(-1);
  const onChange = ON_CHANGE.find((choice) => choice === typed);
  if (typed !== undefined && !onChange)
    throw new InputError(`--on-change needs stop, keep or rerun, and got "${typed}".`);
  return { onChange, rerun: values.rerun?.flatMap((uids) => uids.split(",")) };
}

function warnOfRuntime(run: RunRow): void {
  const notice = runtimeNotice(run);
  if (notice) say(notice);
}

export async function fork(workspace: string, words: string[], flags: ForkFlags): Promise<void> {
  const [target, rest] = splitTarget(words, "the run to fork");
  const edits = (flags.state ?? []).map((pair) => {
    const [key, text] = splitPair(pair, "--state", "KEY=JSON");
    return [key, parseJson(text, `--state ${key}`)] as const;
  });
  const at = /^-?\d+$/.test(flags.at) ? Number(flags.at) : flags.at;
  const reporter = new RunReporter(flags);
  const parent = findRun(workspace, target);
  warnOfRuntime(readRunRow(parent));
  const typed = new TypedSettings(rest, START_FLAGS);
  const forking = options(flags, rest, reporter);
  await reporter.follow(async (signal) =>
    typed.labelled(
      await forkRun(parent, at, Object.fromEntries(edits), typed.with(flags.set), { ...forking, signal }),
    ),
  );
}

function options({ paused, detach }: StartFlags, words: string[], reporter: RunReporter): LaunchOptions {
  return {
    paused,
    detach,
    leaveWhenWaiting: !detach,
    printed: (_stream, data) => reporter.echo(data),
    given: startOptions(words),
  };
}

function startOptions(words: string[]): GivenOptions {
  return (info) => {
    if (!info) return { python: pythonOf(takeLaterFlags(words, ["python"], { settings: [] })[0]) };
    const [values] = takeLaterFlags(words, START_FLAGS, info);
    const notify = values.notify?.at(-1);
    return {
      python: pythonOf(values),
      noCache: values["no-cache"] !== undefined,
      limits: parseLimitFlags(values.limit ?? []),
      notify: notify === undefined ? undefined : checkWebhook(notify, "--notify"),
    };
  };
}

function pythonOf({ python }: LaterValues): string | undefined {
  const typed = python?.at(-1);
  return typed ? resolvePython(typed) : undefined;
}

function parseJson(text: string, flag: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    throw new InputError(
      `${flag} needs JSON, and got: ${text}\nText needs double quotes inside the shell's own: '"${text}"'`,
    );
  }
}
