import fs from "node:fs";
import { accept, block, campaign, inline, metric, task } from "flowscope";

const simulate = task({ name: "simulate" }, async (what: string, _plan?: unknown) => what);
const busy = task({ name: "busy" }, () => {
  metric("residual", 0.5);
  while (fs.existsSync("hold")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
});
const decide = async (name: string) => (await accept(name, () => ({ name }))).value;

const study = block("study", async (metal: string) => {
  if (metal !== "Ni") await decide(metal);
  await simulate(`wait ${metal}`);
  await simulate(metal);
});
const planner = block("planner", () => decide("inner"));
const relay = block("relay", async () => {
  await planner();
  await simulate("after a block");
  await accept("asking", () => simulate("for a proposal"), {
    checks: { never: () => false },
    fallback: () => simulate("for a fallback"),
  });
});

export default campaign({
  name: "plans",
  backends: { here: inline() },
  async run() {
    await Promise.all(["Cu", "Al", "Ni"].map((metal) => study(metal)));
    await relay();
    const first = await decide("first");
    await decide("second");
    await simulate("given", first);
    await simulate("not given");
    await busy();
  },
});
