import path from "node:path";
import type { Command } from "commander";
import { resolvePython } from "../backends/python/interpreter.ts";
import { describeCampaign } from "../running/describe.ts";
import { inputSettings } from "../loading/graph-input.ts";
import { forkRun, launchRuns, resumeRun, type LaunchOptions } from "../running/launch.ts";
import type { GivenOptions } from "../running/given-options.ts";
import type { GivenSettings } from "../running/prepared-run.ts";
import type { CampaignInfo } from "../loading/setting-fields.ts";
import { ON_CHANGE } from "../identity/changes.ts";
import type { ReplayOptions } from "../identity/replay.ts";
import { InputError } from "../system/input-error.ts";
import type { RunRow } from "../store/projection/rows.ts";
import { findRun } from "../store/runs/catalogue.ts";
import { sendCommand } from "../store/runs/mailbox.ts";
import { liveOwner } from "../store/runs/owner.ts";
import { readRunRow } from "../store/runs/run-record.ts";
import { runtimeNotice } from "../running/runtime.ts";
import type { Json } from "../values/inspect.ts";
import { RunReporter } from "./run-reporter.ts";
import { RESUME_FLAGS, START_FLAGS, takeLaterFlags, type LaterFlag } from "./later-flags.ts";
import { combinations, readSettings, settingsHelp, splitPair, splitTarget } from "./setting-flags.ts";
import { print, say } from "./terminal.ts";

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
  const settings = combinations(flags.each ?? []).map((pairs) =>
    given(rest, [...(flags.set ?? []), ...pairs], input),
  );
  const reporter = new RunReporter(flags);
  await reporter.follow((signal) =>
    launchRuns(workspace, file, settings, { ...options(flags, rest, reporter), name: flags.graph, signal }),
  );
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
  const changes = rest.length > 0 || flags.set !== undefined || flags.retryFailed;
  if (pause && liveOwner(dir) && !changes) {
    // Its own process is still there, holding it.
    await sendCommand(dir, answer === undefined ? { type: "continue" } : { type: "answer", answer });
    return reporter.watch(dir);
  }
  warnOfRuntime(row);
  const chosen: GivenOptions = (info) => {
    const [values] = takeLaterFlags(rest, RESUME_FLAGS, info);
    return { python: pythonOf(values), replay: { retryFailed: flags.retryFailed, ...replayOptions(values) } };
  };
  const settings = (info: CampaignInfo): Record<string, Json> =>
    readSettings(info, takeLaterFlags(rest, RESUME_FLAGS, info)[1], flags.set ?? []);
  const resuming = { ...options(flags, rest, reporter), answers, given: chosen };
  await reporter.follow((signal) => resumeRun(dir, settings, { ...resuming, signal }), true);
}

function replayOptions(values: Partial<Record<LaterFlag, string[]>>): ReplayOptions {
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
  await reporter.follow((signal) =>
    forkRun(parent, at, Object.fromEntries(edits), given(rest, flags.set), {
      ...options(flags, rest, reporter),
      signal,
    }),
  );
}

function given(words: string[], pairs: string[] = [], input?: Json): GivenSettings {
  return (info) => ({
    ...inputSettings(info, input),
    ...readSettings(info, takeLaterFlags(words, START_FLAGS, info)[1], pairs),
  });
}

function options({ paused, detach }: StartFlags, words: string[], reporter: RunReporter): LaunchOptions {
  return {
    paused,
    detach,
    leaveAtQuestion: !detach,
    printed: (_stream, data) => reporter.echo(data),
    given: startOptions(words),
  };
}

function startOptions(words: string[]): GivenOptions {
  return (info) => ({ python: pythonOf(takeLaterFlags(words, START_FLAGS, info)[0]) });
}

function pythonOf({ python }: Partial<Record<LaterFlag, string[]>>): string | undefined {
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
