// Runs the parts of the soak that are named on the command line, or all: changes, kills, install.
import { dropExtraCertificates, installIfStale, node } from "./steps.mjs";

/** Each test file with the variable that says how much of it runs, and its default. */
const PARTS = {
  changes: [
    ["test/changes.test.ts", "CHANGES_SEEDS", "2000"],
    ["test/changes-python.test.ts", "CHANGES_PYTHON_SEEDS", "300"],
  ],
  kills: [["test/soak.test.ts", "SOAK_KILLS", "1000"]],
  install: [["test/install.test.ts", "INSTALL_FROM", "git"]],
};

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown !== undefined) {
  console.error(`The soak has no part "${unknown}". Its parts are ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

installIfStale();
node(["scripts/build.mjs", "engine"]);
dropExtraCertificates();
for (const [file, variable, usual] of asked.flatMap((name) => PARTS[name])) {
  const env = { [variable]: process.env[variable] ?? usual };
  if (env[variable] === "0") continue;
  node(["node_modules/vitest/vitest.mjs", "run", file, "--disable-console-intercept"], env);
}
