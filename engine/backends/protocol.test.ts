// Real workers, spoken to with nothing but what docs/protocol.md says.
import { spawn, spawnSync } from "node:child_process";
import { on, once } from "node:events";
import type { Socket } from "node:net";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, workspace } from "../../test/workspace.ts";
import type { JobResult } from "../flow/backend.ts";
import { spawnProcess } from "./pool/process-channel.ts";
import { WorkerLink } from "./pool/worker-link.ts";

const DIST = path.join(ROOT, "dist");
const module = pathToFileURL(path.join(import.meta.dirname, "fixtures", "short-tasks.mjs")).href;
const code = { runtime: "node", module, name: "step", ordinal: 0 } as const;
const task = (uid: string, ...args: any[]) =>
  ({ type: "task", uid, name: "step", attempt: 1, execution: 1, args, arrivals: [], code }) as const;

function framed(message: object, ...attached: Buffer[]) {
  const parts = [Buffer.from(JSON.stringify(message)), ...attached];
  const header = Buffer.alloc(4 + 4 * parts.length);
  for (const [at, word] of [parts.length, ...parts.map(({ length }) => length)].entries())
    header.writeUInt32BE(word, 4 * at);
  return Buffer.concat([header, ...parts]);
}

function startWorker(protocol: number) {
  const { dir } = workspace();
  const child = spawn(process.execPath, [`${DIST}/worker.js`], { stdio: ["ignore", 1, 2, "pipe"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const socket = child.stdio[3] as Socket;
  const chunks = on(socket, "data");
  let unread = Buffer.alloc(0);
  const take = async (length: number) => {
    while (unread.length < length) unread = Buffer.concat([unread, (await chunks.next()).value[0]]);
    const taken = unread.subarray(0, length);
    unread = unread.subarray(length);
    return taken;
  };
  const parts = async () => {
    const lengths = await take(4 * (await take(4)).readUInt32BE());
    const found: Buffer[] = [];
    for (let at = 0; at < lengths.length; at += 4) found.push(await take(lengths.readUInt32BE(at)));
    return found;
  };
  const say = (message: object, ...attached: Buffer[]) => socket.write(framed(message, ...attached));
  say({ t: "hello", protocol, run: { dir, traceId: "0".repeat(32), spanPrefix: "0000000" }, workDir: dir });
  return { child, socket, say, parts, hear: async () => JSON.parse((await parts())[0].toString()) };
}

test("a worker loads a module, and runs a task with bytes, a nested call and a batch", async () => {
  const { child, socket, say, parts, hear } = startWorker(1);
  expect(await hear()).toEqual({ t: "hello", protocol: 1, runtime: "node" });
  say({ t: "load", module });
  expect(await hear()).toEqual({ t: "loaded", module });

  const bytes = { $: "binary", type: "Uint8Array", bytes: { $: "bytes", part: 1 } };
  say({ t: "job", job: 1, work: task("task.000001", bytes) }, Buffer.of(1, 2, 255));
  const [text, attached] = await parts();
  expect(JSON.parse(text.toString())).toMatchObject({ job: 1, result: { thrown: false, value: bytes } });
  expect([...attached]).toEqual([1, 2, 255]);

  say({ t: "job", job: 2, work: task("task.000002", 7, { nest: true }) });
  expect(await hear()).toMatchObject({ t: "submit", job: 2, ticket: 1, request: { args: [7], code } });
  expect(await hear()).toEqual({ t: "watch", job: 2, ticket: 1 });
  say({ t: "ticket", ticket: 1, uid: "task.000003", state: "pending" });
  say({ t: "outcome", ticket: 1, outcome: { state: "done", value: 49 } });
  expect(await hear()).toMatchObject({ t: "result", job: 2, result: { value: 49 } });

  const batch = (deadline: number) => ({
    jobs: [["task.000005", "step", 1, 1, ["b"], [], "step", 0]],
    deadline,
  });
  say({ t: "job", job: 3, work: task("task.000004", "a"), batch: batch(1e15) });
  expect(await hear()).toEqual([expect.any(Number), expect.any(Number), "a"]);
  expect(await hear()).toMatchObject({ job: 4, result: { value: "b" }, next: false });
  say({ t: "job", job: 5, work: task("task.000006", "late"), batch: batch(0) });
  expect(await hear()).toMatchObject({ job: 5, result: { value: "late" }, next: false });

  socket.end();
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("a worker and a pilot refuse a run of another version, by number", async () => {
  const { hear } = startWorker(99);
  await hear();
  const named = /version 99 of Flowscope's protocol, and its (worker|pilot) version 1/;
  expect(await hear()).toMatchObject({ t: "crash", error: { message: expect.stringMatching(named) } });
  const pilot = spawnSync(process.execPath, [`${DIST}/slurm-pilot.js`, "1", "99"], { encoding: "utf8" });
  expect(pilot).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(named) });
});

/** The end of a task on a worker that writes these bytes and then only waits. */
function resultFrom(bytes: Buffer) {
  const script = `require("fs").writeSync(3, Buffer.from("${bytes.toString("hex")}", "hex")); setInterval(() => {}, 1000);`;
  const home = workspace({ "worker.js": script, "package.json": '{"type":"commonjs"}' });
  const entry = path.relative(DIST, home.path("worker"));
  const run = { dir: home.dir, traceId: "", spanPrefix: "" };
  const link = new WorkerLink((events) => spawnProcess(events, entry), run, home.dir);
  return new Promise<JobResult>((ended) => link.run(task("task.000001"), { started() {}, ended } as any));
}

test("a run refuses a worker of another version, by number and with no retry", async () => {
  const message = expect.stringMatching(/version 99 of Flowscope's protocol, and the run version 1/);
  const result = await resultFrom(framed({ t: "hello", protocol: 99, runtime: "node" }));
  expect(result).toMatchObject({ thrown: true, fatal: true, value: { message } });
});

test("a worker that writes something else to the protocol's descriptor is ended", async () => {
  const message = expect.stringContaining("wrote something else than Flowscope's protocol");
  expect(await resultFrom(Buffer.from("Segmentation fault\n"))).toMatchObject({
    lost: true,
    value: { message },
  });
});
