// The scenarios of test/changes, with that folder's oracle. Here its kills are real, and nearly every change meets one.
import fs from "node:fs";
import { PYTHON_FOLDER } from "../changes/forking-python.ts";
import { formatProgram } from "../changes/program.ts";
import { formatSteps, randomScenario, type Step } from "../changes/scenario.ts";
import { flagsOf, writeCampaign, type Start } from "../changes/start.ts";
import { pythonCampaign } from "../changes/start-python.ts";
import { Trial as ChangesTrial } from "../changes/trial.ts";
import type { Trial } from "./trial.ts";

/** About what a start of one of these programs writes, if it has work to do and if it only replays. */
const JOURNAL_BYTES = { working: 8000, replaying: 1200 };

export async function changesTrial(trial: Trial): Promise<void> {
  const { home, language, random } = trial;
  const scenario = randomScenario(trial.seed);
  scenario.steps = scenario.steps.flatMap(({ cancelAt: _cancelAt, ...step }): Step[] => {
    // A kill could come before `--rerun` has left a trace.
    const first = step.rerun === undefined ? { ...step, killAt: random.next() } : step;
    const again = () => ({ ...step, edits: [], rerun: undefined, killAt: random.next() });
    return [first, ...random.several(1, 2, again)];
  });
  if (language === "py") fs.cpSync(PYTHON_FOLDER, home.dir, { recursive: true });

  let killed = false;
  let done = false;
  const start: Start = async (_home, options) => {
    if (language === "ts") writeCampaign(home);
    else home.write("campaign.py", `${pythonCampaign(home)}from work import note\n\nnote("campaign")\n`);
    const bytes = JOURNAL_BYTES[done ? "replaying" : "working"];
    const moment = trial.journalGrows((options.killAt ?? 0) ** 2 * bytes);
    const command = options.resume ? ["resume", trial.id!] : trial.run("campaign", {});
    const running = trial.start([...command, ...flagsOf(options)]);
    if (options.killAt !== undefined && (await running.reaches(moment)))
      await running.kill(trial.targets, ["SIGKILL"]);
    done = (await running.end())?.status === "done";
    killed = running.hit.size > 0;
    return home.runDir(trial.id!);
  };

  const changes = new ChangesTrial(scenario, start, { home, wasKilled: () => killed });
  const violation = await changes.run();
  if (!violation) return;
  const report = [formatProgram(scenario.program), formatSteps(scenario.steps), changes.log.join("\n")];
  throw new Error([violation.message, ...report].join("\n\n"));
}
