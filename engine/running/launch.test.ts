import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { source } from "../../test/sources.ts";
import { workspace } from "../../test/workspace.ts";
import { journalPath } from "../store/journal/journal-file.ts";
import { JournalReader } from "../store/journal/journal-reader.ts";
import { confirmFork } from "./confirm-fork.ts";
import { forkRun, resumeRun } from "./launch.ts";

/** Counts what this thread reads of journals: the most bytes in one turn of its event loop, and all records. */
function watchReading() {
  const seen = { bytesInOneTurn: 0, records: 0 };
  // oxlint-disable-next-line typescript/unbound-method
  const { next } = JournalReader.prototype;
  let bytes = 0;
  const spy = vi.spyOn(JournalReader.prototype, "next").mockImplementation(function (this: JournalReader) {
    const from = this.offset;
    const chunk = next.call(this);
    bytes += this.offset - from;
    seen.bytesInOneTurn = Math.max(seen.bytesInOneTurn, bytes);
    seen.records += chunk?.records.length ?? 0;
    setImmediate(() => {
      bytes = 0;
    });
    return chunk;
  });
  onTestFinished(() => spy.mockRestore());
  return seen;
}

test("the thread that forks or resumes a long run reads it a chunk at a time, and parses none of its tasks", async () => {
  const home = workspace({
    "c.ts": source(`
const echo = task({ name: "echo" }, (x: number, _padding: string) => { if (x % 2999 === 1) console.log("at " + x); return x; });
export default campaign({ name: "c", backends: { t: threads({ workers: 1 }) }, async run() {
  const all = await Promise.all(Array.from({ length: 6000 }, (_, x) => echo(x, "é".repeat(300))));
  return echo(all.reduce((sum, x) => sum + x), "");
} });`),
  });
  const { id, result } = await home.json("run", "c.ts");
  const parent = home.runDir(id);
  expect(fs.statSync(journalPath(parent)).size).toBeGreaterThan(4 << 20);
  const seen = watchReading();

  const fork = await forkRun(parent, "task.006001", {}, {});
  await confirmFork(fork);
  await fork.ended;
  await (
    await resumeRun(parent, {})
  ).ended;
  expect(seen.bytesInOneTurn).toBeLessThanOrEqual(2 << 20);
  expect(seen.records).toBeLessThan(100);

  const [own, forked] = [home.journal(id), home.journal(fork.id)];
  const cut = own.findIndex(({ uid }) => uid === "task.006001");
  expect(forked.slice(1, cut)).toEqual(own.slice(1, cut));
  expect(forked[cut].t).toBe("fork");
  expect(forked.at(-1)).toMatchObject({ status: "done", value: result });
  expect(fs.readFileSync(path.join(fork.dir, "output", "task.003001.1.stdout"), "utf8")).toBe("at 3000\n");
});
