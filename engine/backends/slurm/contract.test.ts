import { slurm } from "flowscope";
import { testPython } from "../../../test/python/interpreter.ts";
import { backendContract } from "../fixtures/contract.ts";
import { describeOnSlurm } from "./fixtures/cluster.ts";
import { soakOnly } from "../../../test/soak-only.ts";

describeOnSlurm("the backend contract on Slurm", () => {
  // The examples run Python in both modes, and the contract in Python holds for the local backends.
  for (const python of [undefined, ...(testPython ? soakOnly(testPython) : [])]) {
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
