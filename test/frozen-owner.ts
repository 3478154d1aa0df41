import { execFileSync, type ChildProcess } from "node:child_process";
import fs from "node:fs";
import { until } from "./workspace.ts";

/** Stops a run's first owner, and makes it look as it would from another host after a long silence. */
export async function freezeElsewhere(child: ChildProcess, runDir: string) {
  child.kill("SIGSTOP");
  await until(() =>
    /^\s*T/.test(execFileSync("ps", ["-o", "stat=", "-p", String(child.pid)], { encoding: "utf8" })),
  );
  const file = `${runDir}/owners/1`;
  const owner = JSON.parse(fs.readFileSync(file, "utf8"));
  fs.writeFileSync(file, JSON.stringify({ ...owner, host: "elsewhere", heartbeat: 0 }));
}
