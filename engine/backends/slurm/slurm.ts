/**
 * The Slurm backend, in its two modes: `jobs/` and `pilot/`. Both reach Slurm only through `client/`, and need nothing
 * of a cluster but its commands and a file system that the nodes share.
 */
import type { Backend } from "../../flow/backend.ts";
import type { ServiceRequest, TaskRequest } from "../../flow/scope.ts";
import { SlotExecutor } from "../queue/slot-executor.ts";
import { enclosingJob } from "./pilot/allocation.ts";
import { Jobs } from "./jobs/jobs.ts";
import {
  checkSlurmOptions,
  type JobsOptions,
  type PilotOptions,
  type SlurmOptions,
} from "./client/options.ts";
import { Pilot, type PilotPlan } from "./pilot/pilot.ts";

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

function planPilot({ allocation, nodes, cpus }: PilotOptions): PilotPlan {
  const job = allocation === "new" ? undefined : enclosingJob();
  if (job && (nodes ?? 1) <= job.nodes && (cpus ?? 1) <= job.cpus)
    return { current: job.id, nodes: nodes ?? job.nodes, cpus: cpus ?? job.cpus };
  if (allocation !== "current") return { current: undefined, nodes: nodes ?? 1, cpus: cpus ?? 1 };
  const lack = job
    ? `job ${job.id} has only ${job.nodes} × ${job.cpus} CPUs. Ask for fewer nodes or cpus`
    : "this process is in no Slurm job. Start the campaign with sbatch or salloc";
  throw new TypeError(`slurm({ allocation: "current" }): ${lack}, or leave out allocation.`);
}

function tooLarge(
  request: TaskRequest | ServiceRequest,
  options: PilotOptions,
  plan: PilotPlan,
): string | undefined {
  if (request.kind !== "task") return undefined;
  const mayHaveGpus = plan.current !== undefined || /gpu|exclusive/.test(options.directives?.join() ?? "");
  const limits = {
    // A command can spread over the nodes with srun.
    cpus: request.command ? plan.nodes * plan.cpus : plan.cpus,
    gpus: options.gpus ?? (mayHaveGpus ? undefined : 0),
    memoryMb: options.memoryMb,
    timeMinutes: options.timeMinutes,
  };
  for (const [key, limit = Infinity] of Object.entries(limits)) {
    const asked = request.resources?.[key as keyof typeof limits] ?? 0;
    if (asked > limit)
      return `asks for ${key}: ${asked}, and its pilot can give it ${limit}. Raise the pilot's ${key}, or run the task on slurm({ mode: "jobs" }).`;
  }
  return undefined;
}
