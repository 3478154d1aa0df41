// Runs the parts of the soak that are named on the command line, or all: scenarios, changes, kills, install,
// instrumentations.
import { ensurePython } from "./python.mjs";
import { testFilesWith } from "./sources.mjs";
import { dropExtraCertificates, installIfStale, node } from "./steps.mjs";

/** Test files, with the variable that says how much of them runs, and its default. */
const PARTS = {
  scenarios: [[testFilesWith(/\/soak-only\.ts"/), "SOAK_SCENARIOS", "1"]],
  changes: [
    ["test/changes.test.ts", "CHANGES_SEEDS", "2000"],
    ["test/changes-python.test.ts", "CHANGES_PYTHON_SEEDS", "300"],
  ],
  kills: [["test/soak.test.ts", "SOAK_KILLS", "3000"]],
  install: [["test/install.test.ts", "INSTALL_BY_NPM", "1"]],
  instrumentations: [["engine/exchange/imports/conventions.test.ts", "SOAK_INSTRUMENTATIONS", "1"]],
};

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown !== undefined) {
  console.error(`The soak has no part "${unknown}". Its parts are ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

installIfStale();
ensurePython();
node(["scripts/build.mjs"]);
dropExtraCertificates();
for (const [files, variable, usual] of asked.flatMap((name) => PARTS[name])) {
  const env = { [variable]: process.env[variable] ?? usual };
  if (env[variable] === "0") continue;
  node(["node_modules/vitest/vitest.mjs", "run", ...[files].flat(), "--disable-console-intercept"], env);
}
