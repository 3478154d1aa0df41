import { inline, processes, threads } from "flowscope";
import { describeWithPython, testPython as python } from "../../../test/python/interpreter.ts";
import { backendContract } from "../fixtures/contract.ts";

describeWithPython("the backend contract on Python workers", () => {
  backendContract("inline", {
    declare: (options) => inline({ workDir: options.workDir, python }),
    cannot: ["limit its slots"],
    python,
  });
  backendContract("threads", { declare: threads, python });
  backendContract("processes", { declare: processes, python });
});
