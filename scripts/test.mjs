import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { ensurePython, findPython } from "./python.mjs";
import { unitTests } from "./sources.mjs";
import { dropExtraCertificates, root } from "./steps.mjs";

/** For `npm run check`, which runs only the unit tests. */
const quick = process.argv.includes("--quick");

// In processes of their own, so that the three downloads overlap.
const installers = [
  ...(quick ? [] : [["scripts/system-packages.mjs"]]),
  ["--eval", 'import("./scripts/steps.mjs").then((steps) => steps.installIfStale())'],
].map((args) => once(spawn(process.execPath, args, { cwd: root, stdio: "inherit" }), "exit"));
ensurePython();
if ((await Promise.all(installers)).some(([code]) => code !== 0)) process.exit(1);
dropExtraCertificates();

const python = findPython();
// The path stays out of the command's text, where a shell would read it.
if (python) process.env.FLOWSCOPE_TEST_PYTHON = python;
const inPython = (...commands) =>
  python ? [commands.map((words) => `"$FLOWSCOPE_TEST_PYTHON" -m ${words}`).join(" && ")] : [];
// One at a time, since each has a module named campaign.
const typed = ["starter", "alloy-search", "ai-hpc-coupling-python"].map(
  (example) =>
    `mypy --config-file python/pyproject.toml python/flowscope python/launch.py examples/active-learning examples/${example}`,
);

await together(
  // The bytecode spares each of the tests' many workers a fifth of a second, where Python is told not to write it.
  ...inPython(
    "compileall -q python/flowscope",
    "ruff format --check --quiet",
    "ruff check --quiet",
    ...typed,
  ),
  "oxfmt --check",
  "npm run --silent lint",
  "npm run --silent typecheck",
  "node scripts/build.mjs",
);
if (quick) {
  await together(...inPython("pytest --quiet python"), `vitest run ${unitTests().join(" ")}`);
  process.exit(0);
}
// Said last, where it is seen. It is no failure in CI, where Electron's binary may not be had.
process.on("exit", () => {
  const { stdout } = spawnSync(process.execPath, ["dist/cli.js", "doctor", "--json"], {
    cwd: root,
    encoding: "utf8",
  });
  const { verdict, detail } = JSON.parse(stdout).find(({ check }) => check === "desktop");
  if (verdict === "warning")
    console.log(`\nSkipped the tests of the desktop shell, and ran the window's in Chromium: ${detail}`);
});
// Each waits for much of its time, on Slurm or on a page, and the other can use the cores meanwhile.
await together(...inPython("pytest --quiet python"), "vitest run", "playwright test");

/** Ends this process if any fails. Each one's output is held back until those before it have ended. */
async function together(...commands) {
  const started = commands.map((command) => {
    const args = [process.env.npm_execpath, "exec", "--call", command];
    const child = spawn(process.execPath, args, { cwd: root, stdio: ["ignore", "pipe", "pipe"] });
    const held = [];
    const step = { command, held, write: (data) => held.push(data), closed: once(child, "close") };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => step.write(data));
    return step;
  });
  const failed = [];
  for (const step of started) {
    console.log(`\n> ${step.command}`);
    step.write = (data) => process.stdout.write(data);
    step.held.forEach(step.write);
    const [code] = await step.closed;
    if (code !== 0) failed.push(step.command);
  }
  if (failed.length === 0) return;
  await new Promise((resolve) => process.stdout.write(`\nFailed: ${failed.join("; ")}\n`, resolve));
  process.exit(1);
}
