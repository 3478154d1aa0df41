import fs from "node:fs";
import { Agent, block, campaign, command, inline, launch, metric, processes, task, threads } from "flowscope";
import { z } from "zod";

const square = task({ name: "square", retry: { maxAttempts: 2 } }, (x: number) => {
  fs.appendFileSync("log", `square ${x}\n`);
  console.log(`squaring ${x}`);
  if (fs.existsSync(`break-${x}`)) throw new RangeError(`No square of ${x}.`);
  return x * x;
});

const total = task({ name: "total", backend: "near" }, (values: number[]) =>
  values.reduce((a, b) => a + b, 0),
);

const shout = command({ name: "shout" }, (word: number) => ({
  argv: ["sh", "-c", 'echo "$0!" | tee out.txt', word],
  outputs: ["out.txt"],
}));

class Tally extends Agent<number> {
  override state = 0;
  add(by: number) {
    this.state += by;
    return this.state;
  }
}

const sweep = block("sweep", (points: number) => total(Array.from({ length: points }, (_, x) => square(x))));

export default campaign({
  name: "work",
  settings: z.object({
    points: z.number().int().default(3).describe("How many"),
    unit: z.enum(["eV", "meV"]).default("eV"),
    seed: z.number().default(Date.now()),
  }),
  backends: { far: processes({ workers: 2 }), near: threads({ workers: 1 }), here: inline() },
  async run({ settings: { points, unit } }) {
    const tally = await launch(Tally, { backend: "near" });
    const sum = sweep(points);
    metric("sum", await tally.add(sum));
    const said = await shout(sum);
    const label = task({ name: "label", backend: "here" }, (text: string) => `${text.trim()} ${unit}`);
    return [await label(said.stdout), await said.outputs["out.txt"].text()];
  },
});
