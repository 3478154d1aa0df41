// One start of a run, through the command line or in this process.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sendRun } from "../../engine/exchange/otlp/send-run.ts";
import { RunPython } from "../../engine/running/python/run-python.ts";
import { LiveRun } from "../../engine/running/thread/live-run.ts";
import { provenance } from "../../engine/loading/provenance.ts";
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
}

/** Gives the run's folder once the run has ended, or waits for an answer. */
export type Start = (home: Workspace, options: StartOptions) => Promise<string>;

/** The program stands for the campaign's source, and its items for a data file. */
function sourceDigest(home: Workspace): string {
  return digest(new Lab(home.dir, () => {}).input.program.body);
}

export const startByCommandLine: Start = async (home, options) => {
  const { resume, settings, onChange, retryFailed, rerun, answer } = options;
  const flags = { ...settings, "on-change": onChange, rerun, answer: answer && JSON.stringify(answer) };
  home.write(
    "campaign.ts",
    `export { default } from ${JSON.stringify(path.join(import.meta.dirname, "campaign.ts"))}; // ${sourceDigest(home)}`,
  );
  const { id } = await home.json(
    ...(resume ? ["resume", path.basename(resume)] : ["run", "campaign.ts"]),
    ...Object.entries(flags).flatMap(([flag, value]) =>
      value === undefined ? [] : [`--${flag}`, `${value}`],
    ),
    ...(retryFailed ? ["--retry-failed"] : []),
  );
  return home.runDir(id);
};

// Only the compiler makes a module's classes known by their names.
for (const type of [Kelvin, Celsius]) registerClass(type);

/** What the campaign's thread does, without the cost of a thread that has to import LangGraph. */
export const startInProcess: Start = async (home, options) => {
  const { resume, settings, retryFailed, onChange, rerun, answer } = options;
  const dir = resume ?? createRunDir(home.dir);
  const campaign = campaignOf(new Lab(home.dir, () => void live.obey({ type: "cancel" })));
  const live = new LiveRun({
    dir,
    origin: resume
      ? { replay: { retryFailed, onChange, rerun: rerun ? [rerun] : [] } }
      : { campaign: campaign.name, file: "campaign.ts" },
    begin: {
      settings: { ...settings },
      args: { ...settings },
      ignore: [],
      provenance: provenance(home.dir, new Map([[home.path("campaign.ts"), sourceDigest(home)]]), null),
    },
    backends: campaign.backends,
    python: new RunPython(home.dir, path.join(dir, "code"), {}),
    send: sendRun,
    answers: answer === undefined ? [] : [answer],
  });
  const body = live.scheduler.enter(() => campaign.run({ settings, id: path.basename(dir), dir }));
  const ending = await Promise.race([body, live.stopped, onlyAsking(live)]);
  if (ending === "stopped" || live.scheduler.halted) await live.stopped;
  else
    await live.finish(
      ending === "paused" || ending.thrown ? ending : { thrown: false, value: encode(ending.value, { dir }) },
    );
  return dir;
};

async function onlyAsking({ stepper, scheduler }: LiveRun): Promise<"paused"> {
  await new Promise<void>((resolve) => (stepper.onQuestion = resolve));
  while (!scheduler.closed && (!stepper.asking || scheduler.working)) await sleep(1);
  return "paused";
}
