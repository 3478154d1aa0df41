import type { Command } from "commander";
import type { PruneFlags } from "./prune-command.ts";
import { collect } from "./runs-flags.ts";

export function defineHousekeeping(
  command: (usage: string, description: string) => Command,
  workspace: () => string,
): void {
  command("delete <run...>", "delete runs that are not running, with their scratch folders").action(
    async (runs: string[]) => (await import("./delete-command.ts")).deleteNamed(workspace(), runs),
  );
  command("prune", "list the finished runs that pass a filter, and with --yes delete them")
    .option("--where <text>", "the filter; a run that lacks what it tests is not taken", collect)
    .option("--folders", "keep the runs, and take only the folders of their tasks that are done")
    .option("--yes", "delete what is listed")
    .option("--json", "print JSON")
    .action(async (flags: PruneFlags) => (await import("./prune-command.ts")).prune(workspace(), flags));
  command("pack <run...>", "write runs, whole, into one file for import")
    .requiredOption("--output <file>", "the file to make, such as runs.tgz")
    .action(async (runs: string[], { output }: { output: string }) =>
      (await import("./pack-command.ts")).pack(workspace(), runs, output),
    );
}
