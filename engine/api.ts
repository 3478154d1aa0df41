// The public API of `flowscope`.
import "./values/langchain-types.ts";

export { accept, type AcceptOptions, type Decision } from "./accept/accept.ts";
export { NotAccepted, Rejected, type Attempt } from "./accept/rejection.ts";
export { command, type CommandResult, type CommandSpec } from "./backends/commands/command.ts";
export { inline } from "./backends/inline.ts";
export { processes } from "./backends/processes.ts";
export type { SlurmOptions } from "./backends/slurm/client/options.ts";
export { slurm } from "./backends/slurm/slurm.ts";
export { threads } from "./backends/threads.ts";
export { campaign, type Campaign } from "./loading/campaign.ts";
export type { ComponentRow, RunSpan } from "./client/run-rows.ts";
export type { Run } from "./client/run.ts";
export { Flow } from "./client/script-flow.ts";
export { openRun, startRun } from "./client/start-run.ts";
export { Agent, launch } from "./flow/api/agent.ts";
export type { Backend } from "./flow/backend.ts";
export { block } from "./flow/api/block.ts";
export { TaskFailed } from "./flow/errors.ts";
export { file } from "./flow/api/file.ts";
export type { Future } from "./flow/future.ts";
export type { Handle } from "./flow/api/handle.ts";
export { loop } from "./flow/api/loop.ts";
export { metric } from "./flow/api/metric.ts";
export { pythonAgent, pythonTask } from "./flow/api/python.ts";
export type { TaskOptions } from "./flow/task-options.ts";
export { task, taskContext, type Task } from "./flow/api/task.ts";
export type { FileValue } from "./values/file.ts";
