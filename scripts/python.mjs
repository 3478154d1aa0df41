// The environment in which the Python package is checked and tested, and which reads our formats independently.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { testFilesWith } from "./sources.mjs";
import { root } from "./steps.mjs";

const REQUIREMENTS = path.join(root, "python/requirements-test.txt");
/**
 * The pinned packages need a later Python than Flowscope does. The system's own comes first: it is built with
 * optimisations that pyenv leaves out, and imports LangGraph a fifth sooner.
 */
const INTERPRETERS = ["/usr/bin/python3", "python3", "python3.13", "python3.12", "python3.11"];
const IS_RECENT = "import sys, venv, ensurepip; sys.exit(sys.version_info < (3, 11))";

const prefix = path.join(
  process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache"),
  "flowscope",
  `python-${createHash("sha256").update(fs.readFileSync(REQUIREMENTS)).update(INTERPRETERS.join()).digest("hex").slice(0, 8)}`,
);
const interpreter = path.join(prefix, "bin/python");
/** Written last, so that an environment whose making was cut short is not taken for whole. */
const stamp = path.join(prefix, ".complete");

/** The interpreter, or undefined where there is none and its tests are to be skipped. CI may skip none. */
export function findPython() {
  if (process.env.FLOWSCOPE_TEST_PYTHON) return process.env.FLOWSCOPE_TEST_PYTHON;
  if (fs.existsSync(stamp)) return interpreter;
  if (process.env.CI) throw new Error("CI skips no test, and there is no Python environment for the tests.");
  return undefined;
}

/** Makes the environment once. Where it cannot, it lists the tests that need it as this process ends. */
export function ensurePython() {
  if (process.env.FLOWSCOPE_TEST_PYTHON || fs.existsSync(stamp)) return;
  console.error(`Making a Python environment for the tests in ${prefix}…`);
  const cause = makeEnvironment();
  if (cause === undefined) return fs.writeFileSync(stamp, "");
  const fix =
    "Install Python 3.11 or later, or set FLOWSCOPE_TEST_PYTHON to one that has python/requirements-test.txt.";
  if (process.env.CI) {
    console.error(`CI skips no test, and ${cause}. ${fix}`);
    process.exit(1);
  }
  process.on("exit", () =>
    console.error(
      `\nSKIPPED, since ${cause}: ruff, mypy, pytest and the Python tests in\n  ${testFilesWith(/findPython|testPython|describeWithPython/).join("\n  ")}\n${fix}`,
    ),
  );
}

/** Gives why it could not. */
function makeEnvironment() {
  const works = (command, args, stdio) => spawnSync(command, args, { stdio }).status === 0;
  const base = INTERPRETERS.find((name) => works(name, ["-c", IS_RECENT], "ignore"));
  if (!base) return "there is no Python 3.11 or later, with venv, on PATH";
  const install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", REQUIREMENTS];
  const made =
    works(base, ["-m", "venv", "--clear", prefix], "inherit") && works(interpreter, install, "inherit");
  return made ? undefined : "the packages could not be installed";
}
