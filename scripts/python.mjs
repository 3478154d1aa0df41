// The Python that tests use as an independent reader and writer of our formats.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const PACKAGES = [
  "python=3.12",
  "opentelemetry-sdk=1.40",
  "opentelemetry-exporter-otlp-proto-http=1.40",
  "nbformat=5",
];

const prefix = path.join(
  process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache"),
  "flowscope",
  `python-${createHash("sha256").update(PACKAGES.join()).digest("hex").slice(0, 8)}`,
);
/** Written last, so that an environment whose making was cut short is not taken for whole. */
const stamp = path.join(prefix, ".complete");

/** The interpreter, or undefined where there is none and its tests are to be skipped. CI may skip none. */
export function findPython() {
  if (process.env.FLOWSCOPE_TEST_PYTHON) return process.env.FLOWSCOPE_TEST_PYTHON;
  if (fs.existsSync(stamp))
    return path.join(prefix, process.platform === "win32" ? "python.exe" : "bin/python");
  if (process.env.CI) throw new Error("CI skips no test, and there is no Python environment for the tests.");
  return undefined;
}

/** Makes the environment once. Where it cannot, it lists the tests that need it as this process ends. */
export function ensurePython() {
  if (process.env.FLOWSCOPE_TEST_PYTHON || fs.existsSync(stamp)) return;
  console.error(`Making a Python environment for the tests in ${prefix}…`);
  fs.rmSync(prefix, { recursive: true, force: true });
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
  const { status, error } = spawnSync("micromamba", [...args, ...PACKAGES], { stdio: "inherit" });
  if (status === 0) return fs.writeFileSync(stamp, "");
  const cause = error ? "micromamba is not on PATH" : "micromamba failed";
  const fix = `Install micromamba, or set FLOWSCOPE_TEST_PYTHON to a Python that has ${PACKAGES.slice(1).join(", ")}.`;
  if (process.env.CI) {
    console.error(`CI skips no test, and ${cause}. ${fix}`);
    process.exit(1);
  }
  process.on("exit", () =>
    console.error(`\nSKIPPED, since ${cause}: the Python tests in\n  ${pythonTests().join("\n  ")}\n${fix}`),
  );
}

function pythonTests() {
  const root = path.join(import.meta.dirname, "..");
  return ["engine", "examples", "test", "e2e"]
    .flatMap((top) =>
      fs.readdirSync(path.join(root, top), { recursive: true }).map((file) => path.join(top, file)),
    )
    .filter((file) => /\.(test|spec)\.ts$/.test(file))
    .filter((file) => fs.readFileSync(path.join(root, file), "utf8").includes("findPython"));
}
