import { inline, processes, threads } from "flowscope";
import { backendContract } from "./fixtures/contract.ts";

backendContract("inline", {
  declare: ({ workDir }) => inline({ workDir }),
  cannot: ["end a task by force", "lose a worker", "limit its slots"],
});
backendContract("threads", { declare: threads });
backendContract("processes", { declare: processes });
