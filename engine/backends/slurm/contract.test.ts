import { slurm } from "flowscope";
import { backendContract } from "../fixtures/contract.ts";
import { describeOnSlurm } from "./fixtures/cluster.ts";

describeOnSlurm("the backend contract on Slurm", () => {
  backendContract("slurm jobs", {
    declare: ({ workers, workDir }) => slurm({ mode: "jobs", maxJobs: workers, workDir }),
    cannot: ["start tasks from tasks", "call agents from tasks", "host agents"],
  });
  backendContract("a slurm pilot", {
    declare: ({ workers, workDir }) => slurm({ mode: "pilot", cpus: workers, workDir }),
  });
});
