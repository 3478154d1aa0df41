import { Option, type Command } from "commander";
import type { RunsFlags } from "./runs-command.ts";

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function defineRuns(command: Command, workspace: () => string): void {
  command
    .option("--where <text>", 'only the runs that pass a filter, such as "tag=paper loss<0.5"', collect)
    .option("--group-by <setting>", "compare the groups of runs that share this setting, or these", collect)
    .option("--metric <name>", "the metric whose final values the groups are compared by")
    .option("--json", "print JSON")
    .addOption(new Option("--csv", "print CSV, with every setting and final metric").conflicts("json"))
    .action(async (flags: RunsFlags) => (await import("./runs-command.ts")).runs(workspace(), flags));
}
