/**
 * The Slurm backend, in its two modes: `jobs/` and `pilot/`. Both reach Slurm only through `client/`, and need nothing
 * of a cluster but its commands and a file system that the nodes share.
 */
import type { Backend } from "../../flow/backend.ts";
import { SlotExecutor } from "../queue/slot-executor.ts";
import { Jobs } from "./jobs/jobs.ts";
import {
  checkSlurmOptions,
  type JobsOptions,
  type PilotOptions,
  type SlurmOptions,
} from "./client/options.ts";
import { Pilot } from "./pilot/pilot.ts";
import { planPilot, tooLarge } from "./pilot/plan.ts";

/** Runs tasks on a Slurm cluster whose nodes share the workspace's file system. */
export function slurm(options: SlurmOptions): Backend {
  checkSlurmOptions(options);
  return options.mode === "jobs" ? batchJobs(options) : pilot(options);
}

function batchJobs(options: JobsOptions): Backend {
  const slots = options.maxJobs ?? 1000;
  return {
    kind: "slurm",
    slots,
    slotsFor: () => 1,
    cpusFor: ({ cpus = options.cpus }) => Math.ceil(cpus || 1) * (options.nodes ?? 1),
    objection: ({ kind }) =>
      kind === "service"
        ? 'cannot live on slurm({ mode: "jobs" }), where a job runs one task and ends. Launch it on a local backend, or use mode "pilot".'
        : undefined,
    open: (run) => new SlotExecutor(slots, new Jobs(options, run)),
  };
}

function pilot(options: PilotOptions): Backend {
  const plan = planPilot(options);
  const slots = plan.nodes * plan.cpus;
  return {
    kind: "slurm",
    slots,
    objection: (request) => tooLarge(request, options, plan),
    open: (run) => new SlotExecutor(slots, new Pilot(options, plan, run)),
  };
}
