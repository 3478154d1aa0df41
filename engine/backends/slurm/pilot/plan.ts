import type { ServiceRequest, TaskRequest } from "../../../flow/scope.ts";
import type { PilotOptions } from "../client/options.ts";
import { enclosingJob, type Size } from "./allocation.ts";

export interface PilotPlan extends Size {
  /** The job that the campaign runs in, if the workers are to start there. */
  current: string | undefined;
  /** On each node. Undefined where it may have some, and nothing says how many. */
  gpus: number | undefined;
}

export function planPilot(options: PilotOptions): PilotPlan {
  const { allocation, nodes, cpus, gpus = gpusIn(options.directives) } = options;
  const job = allocation === "new" ? undefined : enclosingJob();
  const lacksGpus = (gpus ?? 0) > (job?.gpus ?? Infinity);
  if (job && (nodes ?? 1) <= job.nodes && (cpus ?? 1) <= job.cpus && !lacksGpus)
    return {
      current: job.id,
      nodes: nodes ?? job.nodes,
      cpus: cpus ?? job.cpus,
      gpus: gpus ?? (job.gpus || undefined),
    };
  if (allocation !== "current") {
    const mayHaveGpus = /gpu|exclusive/.test(options.directives?.join() ?? "");
    const known = gpus ?? (mayHaveGpus ? undefined : 0);
    return { current: undefined, nodes: nodes ?? 1, cpus: cpus ?? 1, gpus: known };
  }
  const lack = !job
    ? "this process is in no Slurm job. Start the campaign with sbatch or salloc"
    : lacksGpus
      ? `job ${job.id} has only ${job.gpus} GPUs on a node. Ask for fewer gpus`
      : `job ${job.id} has only ${job.nodes} × ${job.cpus} CPUs. Ask for fewer nodes or cpus`;
  throw new TypeError(`slurm({ allocation: "current" }): ${lack}, or leave out allocation.`);
}

/** A type of GPU is asked for by a directive, such as `--gres=gpu:a100:4`. */
function gpusIn(directives: string[] = []): number | undefined {
  const counts = directives.flatMap(
    (directive) => /^--(?:gres=gpu:|gpus-per-node=)(?:[^:,]+:)?(\d+)$/.exec(directive)?.[1] ?? [],
  );
  return counts.map(Number).at(-1);
}

export function tooLarge(
  request: TaskRequest | ServiceRequest,
  options: PilotOptions,
  plan: PilotPlan,
): string | undefined {
  const isTask = request.kind === "task";
  const limits = {
    // A command can spread over the nodes with srun.
    cpus: isTask && request.command ? plan.nodes * plan.cpus : plan.cpus,
    gpus: plan.gpus,
    memoryMb: options.memoryMb,
    timeMinutes: options.timeMinutes,
  };
  const resources = isTask ? request.resources : { gpus: request.gpus ?? 0 };
  for (const [key, limit = Infinity] of Object.entries(limits)) {
    const asked = resources?.[key as keyof typeof limits] ?? 0;
    const otherwise = isTask ? ', or run the task on slurm({ mode: "jobs" })' : "";
    if (asked > limit)
      return `asks for ${key}: ${asked}, and its pilot can give it ${limit}. Raise the pilot's ${key}${otherwise}.`;
  }
  return undefined;
}
