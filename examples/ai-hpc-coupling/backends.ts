import { processes, slurm, threads, type Backend } from "flowscope";
import type { Settings } from "./settings.ts";

const COMPUTE: Record<Settings["compute"], (workers: number) => Backend> = {
  threads: (workers) => threads({ workers }),
  processes: (workers) => processes({ workers }),
  slurm: (maxJobs) => slurm({ mode: "jobs", maxJobs, timeMinutes: 5 }),
  pilot: (cpus) => slurm({ mode: "pilot", cpus, timeMinutes: 15 }),
};

export function backendsFor({ compute, computeWorkers }: Settings): Record<string, Backend> {
  return {
    ai: threads({ workers: 2 }),
    compute: COMPUTE[compute](computeWorkers),
  };
}
