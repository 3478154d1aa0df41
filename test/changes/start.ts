// One start of a run, through the command line or in this process.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sendRun } from "../../engine/exchange/otlp/send-run.ts";
import type { Held } from "../../engine/flow/scope.ts";
import { RunPython } from "../../engine/running/python/run-python.ts";
import { LiveRun, type LiveRunOptions } from "../../engine/running/thread/live-run.ts";
import { provenance } from "../../engine/loading/provenance.ts";
import type { Provenance } from "../../engine/store/journal/records.ts";
import { createRunDir } from "../../engine/store/runs/workspace.ts";
import { registerClass } from "../../engine/values/classes.ts";
import { encode } from "../../engine/values/encode.ts";
import type { Workspace } from "../workspace.ts";
import { Celsius, digest, Kelvin, Lab } from "./lab.ts";
import type { Settings } from "./program.ts";
import { campaignOf } from "./run-statements.ts";
import type { OnChange } from "./scenario.ts";

export interface StartOptions {
  /** The folder of the run to resume. */
  resume?: string | undefined;
  settings: Settings;
  onChange?: OnChange | undefined;
  retryFailed?: boolean | undefined;
  rerun?: string | undefined;
  answer?: string | undefined;
  /** For a start that makes its own kills: how late this one is to come, from 0 to below 1. */
  killAt?: number | undefined;
}

/** Gives the run's folder once the run has ended, or waits for an answer. */
export type Start = (home: Workspace, options: StartOptions) => Promise<string>;

/** The program stands for the campaign's source, and its items for a data file. */
export function sourceDigest(home: Workspace): string {
  return digest(new Lab(home.dir, () => {}).input.program.body);
}

export function writeCampaign(home: Workspace): void {
  const file = JSON.stringify(path.join(import.meta.dirname, "campaign.ts"));
  home.write("campaign.ts", `export { default } from ${file}; // ${sourceDigest(home)}`);
}

export function flagsOf({ settings, onChange, retryFailed, rerun, answer }: StartOptions): string[] {
  const flags = { ...settings, "on-change": onChange, rerun, answer: answer && JSON.stringify(answer) };
  return [
    ...Object.entries(flags).flatMap(([flag, value]) =>
      value === undefined ? [] : [`--${flag}`, `${value}`],
    ),
    ...(retryFailed ? ["--retry-failed"] : []),
  ];
}

export const startByCommandLine: Start = async (home, options) => {
  writeCampaign(home);
  const command = options.resume ? ["resume", path.basename(options.resume)] : ["run", "campaign.ts"];
  const { id } = await home.json(...command, ...flagsOf(options));
  return home.runDir(id);
};

// Only the compiler makes a module's classes known by their names.
for (const type of [Kelvin, Celsius]) registerClass(type);

/** What the campaign's thread does, without the cost of a thread that has to import LangGraph. */
export const startInProcess: Start = (home, options) => {
  const campaign = campaignOf(new Lab(home.dir, () => void live.obey({ type: "cancel" })));
  const live = liveRunOf(home, options, {
    file: "campaign.ts",
    provenance: provenance(home.dir, new Map([[home.path("campaign.ts"), sourceDigest(home)]]), null),
    backends: campaign.backends,
    python: new RunPython(home.dir, home.path("code"), {}),
  });
  const { dir } = live.info;
  const context = { settings: options.settings, id: path.basename(dir), dir };
  return runToEnd(
    live,
    live.scheduler.enter(() => campaign.run(context)),
  );
};

type Loaded = Pick<LiveRunOptions, "backends" | "python"> & { file: string; provenance: Provenance };

export function liveRunOf(home: Workspace, options: StartOptions, loaded: Loaded): LiveRun {
  const { resume, settings, retryFailed, onChange, rerun, answer } = options;
  return new LiveRun({
    dir: resume ?? createRunDir(home.dir),
    origin: resume
      ? { replay: { retryFailed, onChange, rerun: rerun ? [rerun] : [] } }
      : { campaign: "changes", file: loaded.file },
    begin: { settings: { ...settings }, args: { ...settings }, ignore: [], provenance: loaded.provenance },
    backends: loaded.backends,
    python: loaded.python,
    send: sendRun,
    answers: answer === undefined ? [] : [answer],
  });
}

/** Gives the run's folder. */
export async function runToEnd(live: LiveRun, body: Promise<Held>): Promise<string> {
  const { dir } = live.info;
  const ending = await Promise.race([body, live.stopped, onlyAsking(live)]);
  if (ending === "stopped" || live.scheduler.halted) await live.stopped;
  else
    await live.finish(
      ending === "paused" || ending.thrown ? ending : { thrown: false, value: encode(ending.value, { dir }) },
    );
  return dir;
}

async function onlyAsking({ stepper, scheduler }: LiveRun): Promise<"paused"> {
  await new Promise<void>((resolve) => (stepper.onQuestion = resolve));
  while (!scheduler.closed && (!stepper.asking || scheduler.working)) await sleep(1);
  return "paused";
}
