// Counts the calls that 500 short tasks make to a private Slurm. Usage, as root: node bench/slurm.mjs
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const TOOLS = ["sbatch", "squeue", "scancel", "srun"];
const CASES = [{ mode: "jobs" }, { mode: "jobs", maxJobs: 100 }, { mode: "pilot", cpus: 4 }];
const CAMPAIGN = `
  import { campaign, slurm, task } from "flowscope";
  const square = task({ name: "square" }, (n) => n * n);
  export default campaign({
    name: "short-tasks",
    backends: () => ({ cluster: slurm(JSON.parse(process.env.OPTIONS)) }),
    run: async () => (await Promise.all(Array.from({ length: 500 }, (_, n) => square(n)))).length,
  });
`;

const root = path.join(import.meta.dirname, "..");
const dir = fs.mkdtempSync(path.join(os.tmpdir(), "flowscope-bench-"));
// munged insists that anyone can reach its socket.
fs.chmodSync(dir, 0o755);
const inDir = (...parts) => path.join(dir, ...parts);
const cluster = (verb) => execFileSync(path.join(root, "scripts", "local-slurm.sh"), [verb, inDir("slurm")]);

cluster("start");
try {
  fs.writeFileSync(inDir("campaign.mjs"), CAMPAIGN);
  fs.mkdirSync(inDir("counting"));
  for (const tool of TOOLS) {
    const script = `#!/bin/sh\necho ${tool} >>calls\nPATH=\${PATH#*:} exec ${tool} "$@"\n`;
    fs.writeFileSync(inDir("counting", tool), script, { mode: 0o755 });
  }
  const PATH = [inDir("counting"), inDir("slurm", "run", "bin"), process.env.PATH].join(":");
  console.log(`${os.availableParallelism()} cores, load average ${os.loadavg()[0].toFixed(1)}\n`);
  console.log(`| Options | ${TOOLS.join(" | ")} | Time |\n${"| --- ".repeat(TOOLS.length + 2)}|`);
  for (const options of CASES.map((one) => JSON.stringify(one))) {
    fs.writeFileSync(inDir("calls"), "");
    const start = performance.now();
    execFileSync(process.execPath, [path.join(root, "dist", "cli.js"), "run", "campaign.mjs"], {
      cwd: dir,
      env: { PATH, SLURM_CONF: inDir("slurm", "slurm.conf"), OPTIONS: options },
      stdio: "pipe",
    });
    const seconds = ((performance.now() - start) / 1000).toFixed(1);
    const calls = fs.readFileSync(inDir("calls"), "utf8").split("\n");
    const counts = TOOLS.map((tool) => calls.filter((call) => call === tool).length);
    console.log(`| \`${options}\` | ${counts.join(" | ")} | ${seconds} s |`);
  }
} finally {
  cluster("stop");
  fs.rmSync(dir, { recursive: true, force: true });
}
