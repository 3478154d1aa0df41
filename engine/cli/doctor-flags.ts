import { InvalidArgumentError, Option, type Command } from "commander";
import type { DoctorFlags } from "./doctor-command.ts";
import { collect } from "./runs-flags.ts";

const MAX_WAIT_SECONDS = 86_400;

function seconds(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > MAX_WAIT_SECONDS)
    throw new InvalidArgumentError(`A wait is a whole number of seconds, from 1 to ${MAX_WAIT_SECONDS}.`);
  return Number(text);
}

const forJob = (flags: string, description: string): Option =>
  new Option(flags, `${description}; implies --slurm`).implies({ slurm: true });

export function defineDoctor(command: Command, workspace: () => string): void {
  command
    .option("--python <path>", "the interpreter to check, or its environment's folder")
    .option("--slurm", "also submit one tiny job, and wait for its result")
    .addOption(forJob("--partition <name>", "the job's partition"))
    .addOption(forJob("--account <name>", "the job's account"))
    .addOption(forJob("--qos <name>", "the job's quality of service"))
    .addOption(forJob("--setup <line>", "add a line of bash that the job runs first").argParser(collect))
    .option("--wait <seconds>", "how long to wait for the job before it is cancelled", seconds, 120)
    .option("--json", "print JSON")
    .action(async (flags: DoctorFlags) => (await import("./doctor-command.ts")).doctor(workspace(), flags));
}
