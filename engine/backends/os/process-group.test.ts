import { spawnSync } from "node:child_process";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { isRunning, until, workspace } from "../../../test/workspace.ts";

test("a process is ended even if its starter is killed before it can tell the guard of it", async () => {
  const home = workspace();
  const contents = `import { spawn } from "node:child_process";
    import fs from "node:fs";
    import { startGuarded } from "./process-group.ts";
    startGuarded(process.env, (options) => {
      const { pid } = spawn("sleep", ["600"], { ...options, stdio: "ignore" });
      fs.writeFileSync("pid", String(pid));
      process.kill(process.pid, "SIGKILL");
    });`;
  const outfile = home.path("starter.cjs");
  buildSync({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    platform: "node",
    define: { "import.meta.url": JSON.stringify(import.meta.url) },
    outfile,
  });
  expect(spawnSync(process.execPath, [outfile], { cwd: home.dir }).signal).toBe("SIGKILL");
  await until(() => !isRunning(home.lines("pid")[0]));
});
