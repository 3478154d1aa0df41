import { inline, processes, threads } from "flowscope";
import { describeWithPython, testPython as python } from "../../../test/python/interpreter.ts";
import { backendContract } from "../fixtures/contract.ts";
import { IN_SOAK } from "../../../test/soak-only.ts";

describeWithPython("the backend contract on Python workers", () => {
  backendContract("inline", {
    declare: (options) => inline({ workDir: options.workDir, python }),
    cannot: ["limit its slots"],
    python,
  });
  // Both give a Python task the same pool of processes.
  if (IN_SOAK) backendContract("threads", { declare: threads, python });
  backendContract("processes", { declare: processes, python });
});
