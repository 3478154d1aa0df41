import fs from "node:fs";
import { test } from "vitest";
import { freezeElsewhere } from "./frozen-owner.ts";
import { source } from "./sources.ts";
import { until, Workspace } from "./workspace.ts";

/** The first owner's tasks end as soon as it wakes, and so free their slots for the rest. */
const campaign = (backend: string) =>
  source(`
const mine = process.env.OWNER;
class Keeper extends Agent { ping() {} onShutdown() { log(mine + " shutdown"); } }
const work = task({ name: "work" }, async (x) => { log(mine + " " + x); await gate("go-" + mine); return x; });
export default campaign({ name: "shared", backends: { b: ${backend} }, async run() {
  await (await launch(Keeper)).ping();
  const chain = async (from) => { let sum = 0; for (let x = from; x < 30; x += 2) sum += await work(x); return sum; };
  const [even, odd] = await Promise.all([chain(0), chain(1), work(30)]);
  return even + odd;
} });`);

test.concurrent.for([
  ["threads({ workers: 2 })", 2],
  ["processes({ workers: 2 })", 2],
  ["inline()", 3],
] as const)(
  "on %s, an owner that was replaced while frozen writes nothing, starts nothing, and says why",
  async ([backend, running], { expect, onTestFinished }) => {
    const home = new Workspace({ "c.ts": campaign(backend) });
    onTestFinished(() => home.remove());
    const first = home.start(["run", "c.ts"], { OWNER: "old" });
    const id = await first.id();
    const dir = home.runDir(id);
    const starts = () => home.journal(id).filter(({ t, uid }) => t === "start" && uid.startsWith("task."));
    await until(() => home.lines("log").length === running && starts().length === running);
    await freezeElsewhere(first.child, dir);
    const second = home.start(["resume", id, "--json"], { OWNER: "new" });
    await until(() => home.lines("log").length === 2 * running && starts().length === 2 * running);
    await until(() => home.journal(id).filter(({ t }) => t === "ready").length === 2);

    const written = () =>
      ["journal.jsonl", "owners/1"].map((name) => fs.readFileSync(`${dir}/${name}`, "utf8"));
    const before = written();
    home.write("go-old");
    first.child.kill("SIGCONT");
    expect((await first.ended).stderr).toContain(`was taken over by process ${second.child.pid}`);
    expect((await first.ended).code).toBe(1);
    expect(written()).toEqual(before);
    expect(home.lines("log").filter((line) => line.startsWith("old"))).toHaveLength(running);

    home.write("go-new");
    expect(JSON.parse((await second.ended).stdout)).toMatchObject({ status: "done", result: 435 });
  },
);
