import { slurm } from "flowscope";
import { testPython } from "../../../test/python/interpreter.ts";
import { backendContract } from "../fixtures/contract.ts";
import { describeOnSlurm } from "./fixtures/cluster.ts";

describeOnSlurm("the backend contract on Slurm", () => {
  for (const python of testPython ? [undefined, testPython] : [undefined]) {
    const language = python ? ", in Python" : "";
    backendContract(`slurm jobs${language}`, {
      declare: ({ workers, ...rest }) => slurm({ mode: "jobs", maxJobs: workers, ...rest }),
      cannot: ["start tasks from tasks", "call agents from tasks", "host agents"],
      python,
    });
    backendContract(`a slurm pilot${language}`, {
      declare: ({ workers, ...rest }) => slurm({ mode: "pilot", cpus: workers, ...rest }),
      python,
    });
  }
});
