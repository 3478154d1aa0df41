import fs from "node:fs";
import path from "node:path";
import { campaign, task, taskContext } from "flowscope";

export const simulate = task({ name: "simulate" }, () => {
  const log = path.join(taskContext().dir, "OUTCAR");
  const megabyte = "DAV:   1    -0.543210987654E+02   -0.54321E+02   -0.12345E-03\n"
    .padStart(100)
    .repeat(10_000);
  for (let written = 0; written < 1000; written++) fs.appendFileSync(log, megabyte);
  fs.appendFileSync(log, "ZBRENT: fatal error\n");
  throw new Error("It did not converge.");
});

export default campaign({ name: "long-log", run: () => simulate().catch(() => null) });
