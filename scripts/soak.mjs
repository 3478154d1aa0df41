// Runs the parts of the soak that are named on the command line, or both: changes, kills.
import { dropExtraCertificates, installIfStale, node } from "./steps.mjs";

const PARTS = {
  changes: ["test/changes.test.ts", { CHANGES_SEEDS: process.env.CHANGES_SEEDS ?? "2000" }],
  kills: ["test/soak.test.ts", { SOAK_KILLS: process.env.SOAK_KILLS ?? "1000" }],
};

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown !== undefined) {
  console.error(`The soak has no part "${unknown}". Its parts are ${Object.keys(PARTS).join(" and ")}.`);
  process.exit(2);
}

installIfStale();
node(["scripts/build.mjs", "engine"]);
dropExtraCertificates();
for (const name of asked) {
  const [file, env] = PARTS[name];
  node(["node_modules/vitest/vitest.mjs", "run", file, "--disable-console-intercept"], env);
}
