import { InvalidArgumentError, Option, type Command } from "commander";
import type { WindowOptions } from "./open.ts";

interface OpenFlags extends WindowOptions {
  otlpPort?: number;
  ssh?: string;
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("A port is a number from 0 to 65535.");
  return Number(text);
}

/** With `--ssh`, the workspace is the path as it was typed. */
export function defineOpen(command: Command, workspace: () => string): void {
  command
    .option("--browser", "use the web browser and not the desktop window")
    .option("--no-open", "only print the URL, and serve")
    .option("--port <number>", "the port on the loopback interface (default: any free one)", port)
    .option("--otlp-port <number>", "also receive OTLP/HTTP traces and logs on this loopback port", port)
    .addOption(
      new Option("--ssh <host>", "open a workspace on that machine, through your own ssh").conflicts(
        "otlpPort",
      ),
    )
    .action(async ({ ssh, otlpPort, ...options }: OpenFlags) => {
      if (ssh !== undefined) {
        const { openOverSsh } = await import("./open-ssh.ts");
        return openOverSsh({ destination: ssh, workspace: workspace() }, options);
      }
      const { openApp } = await import("./open.ts");
      const { whileReceiving } = await import("./receiving.ts");
      await whileReceiving(workspace(), otlpPort, () => openApp(workspace(), options));
    });
}
