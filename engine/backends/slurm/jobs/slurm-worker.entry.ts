// The entry point of a batch job's worker. Slurm signals every process of a job; this one is to hear of it through its task's signal.
import "../../worker/worker.ts";

process.on("SIGTERM", () => {});
