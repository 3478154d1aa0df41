import { processes, threads, type Backend } from "flowscope";
import type { Settings } from "./settings.ts";

export function backendsFor({ compute, computeWorkers }: Settings): Record<string, Backend> {
  return {
    ai: threads({ workers: 2 }),
    compute: { threads, processes }[compute]({ workers: computeWorkers }),
  };
}
