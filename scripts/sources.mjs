// Picks among the project's files. Paths are from the root. It must run before anything is installed.
import fs from "node:fs";
import path from "node:path";
import { filesIn, root } from "./steps.mjs";

const PRODUCT = ["engine", "renderer", "electron"];
const IS_TEST = /\.(test|spec)\.tsx?$/;
/** The imports with which a test starts a run or a process. */
const STARTS_WORK = /from "(flowscope|node:child_process|[^"]*(test\/workspace|test-flow|slurm)\.ts")/;
const RELATIVE_IMPORT = /(?<=from ")\.[^"]*\.ts(?=")/g;

const read = (file) => fs.readFileSync(path.join(root, file), "utf8");

/** The product's source files, without tests and their fixtures. */
export function sourceFiles() {
  return filesIn(...PRODUCT)
    .filter((file) => /\.tsx?$/.test(file) && !IS_TEST.test(file) && !file.includes("/fixtures/"))
    .map((file) => ({ file, text: read(file) }));
}

/** The test files whose text matches. */
export function testFilesWith(pattern) {
  return filesIn("engine", "examples", "test", "e2e").filter(
    (file) => IS_TEST.test(file) && pattern.test(read(file)),
  );
}

/** The tests that start no run and no process, neither themselves nor through a fixture. */
export function unitTests() {
  return filesIn(...PRODUCT).filter((file) => IS_TEST.test(file) && !startsWork(file));
}

function startsWork(file, seen = new Set()) {
  if (seen.has(file)) return false;
  seen.add(file);
  const text = read(file);
  const fixtures = (text.match(RELATIVE_IMPORT) ?? [])
    .map((name) => path.join(file, "..", name))
    // A fixture may hold a campaign as text, with imports of its own.
    .filter((one) => one.includes("/fixtures/") && fs.existsSync(path.join(root, one)));
  return STARTS_WORK.test(text) || fixtures.some((one) => startsWork(one, seen));
}
