import type { Command } from "commander";

export function defineRuns(command: Command, workspace: () => string): void {
  command
    .option("--json", "print JSON")
    .action(async ({ json }: { json?: boolean }) =>
      (await import("./record-commands.ts")).runs(workspace(), json),
    );
}
