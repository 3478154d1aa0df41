// An interpreter that starts at once, since it is forked from one that has imported LangGraph.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { testPython } from "../python/interpreter.ts";
import { ROOT, Workspace } from "../workspace.ts";

export const PYTHON_FOLDER = path.join(import.meta.dirname, "python");

/** `command` serves as `--python` until `close`. Its exit code says nothing, so it is not for tests of crashes. */
export async function forkingPython() {
  const home = new Workspace();
  const [address, command] = [home.path("socket"), home.path("python")];
  const client = path.join(PYTHON_FOLDER, "fork_client.py");
  const script = `#!/bin/sh\nexec '${testPython}' -IS '${client}' '${address}' "$@"\n`;
  fs.writeFileSync(command, script, { mode: 0o755 });
  const server = spawn(
    testPython,
    ["-u", path.join(PYTHON_FOLDER, "fork_server.py"), address, path.join(ROOT, "python")],
    // The engine's own setting comes too late for a fork.
    { stdio: ["pipe", "pipe", "inherit"], env: { ...process.env, PYTHONHASHSEED: "0" } },
  );
  const exited = once(server, "exit");
  await Promise.race([once(server.stdout, "data"), exited]);
  if (server.exitCode !== null) throw new Error("The fork server could not start.");
  return {
    command,
    async close() {
      server.stdin.end();
      await exited;
      await home.remove();
    },
  };
}
