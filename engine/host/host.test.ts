import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { FINISH, journal, task, temporaryWorkspace, writeFile } from "../store/disk/fixtures/journals.ts";
import { client } from "./fixtures/client.ts";
import { startHost } from "./host.ts";

const refusal = (words: string) => ({ message: expect.stringContaining(words) });

async function started(workspace = temporaryWorkspace()) {
  const host = await startHost(workspace);
  onTestFinished(() => host.close());
  return { workspace, ...client(host.url) };
}

test("the page needs the token, or the cookie that the token earned", async () => {
  const { get, search } = await started();
  expect((await get("/")).statusCode).toBe(403);
  expect((await get("/?token=wrong")).statusCode).toBe(403);
  const { statusCode, headers } = await get(`/${search}`);
  expect(statusCode).toBe(200);
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self'[^;]*;/);
  expect(headers["content-security-policy"]).not.toMatch(/script-src[^;]*'unsafe-(inline|eval)|https?:|\*/);
  expect((await get("/", { cookie: headers["set-cookie"]![0].split(";")[0] })).statusCode).toBe(200);
});

test("the address that a browser is started with leads in once, and does not hold the token", async () => {
  const host = await startHost(temporaryWorkspace());
  onTestFinished(() => host.close());
  const { get, search } = client(host.url);
  const { origin, pathname } = new URL(host.oneTimeUrl());
  expect(origin).toBe(new URL(host.url).origin);
  expect(pathname).not.toContain(search.split("=")[1]);
  expect((await get("/open/guess")).statusCode).toBe(403);
  if (process.platform === "linux" && process.getuid!() === 0) {
    const script = `process.setuid(65534); http.get("${origin}${pathname}", (answer) => console.log(answer.resume().statusCode))`;
    const { stdout } = await promisify(execFile)(process.execPath, ["--eval", script]);
    expect(stdout).toContain("403");
  }
  expect((await get(pathname)).headers.location).toBe(`/${search}`);
  expect((await get(pathname)).statusCode).toBe(403);
  expect((await get("/link")).statusCode).toBe(403);
});

test("a socket needs the token itself, which the cookie does not give away", async () => {
  const { get, socket, search } = await started();
  const cookie = (await get(`/${search}`)).headers["set-cookie"]![0].split(";")[0];
  await expect(socket("", { cookie })).rejects.toThrow("403");
  await expect(socket(`?token=${cookie.split("=")[1]}`)).rejects.toThrow("403");
});

test("a foreign Host or Origin is refused even with the token, and a tunnel's port is not", async () => {
  const { get, socket, search } = await started();
  for (const headers of [{ host: "example.invalid" }, { origin: "http://127.0.0.1:1" }, { origin: "null" }]) {
    expect((await get(`/${search}`, headers)).statusCode).toBe(403);
    await expect(socket(search, headers)).rejects.toThrow("403");
  }
  expect((await get(`/${search}`, { host: "localhost:9000" })).statusCode).toBe(200);
});

test("a message that is no call, or too large, ends its own connection only", async () => {
  const { socket, connect, workspace } = await started();
  const { rpc } = await connect();
  for (const message of ["{", "null", " ".repeat(65 << 20)]) {
    const broken = await socket();
    broken.on("error", () => {}).send(message);
    await new Promise((closed) => broken.on("close", closed));
  }
  expect(await rpc.workspace()).toMatchObject({ path: workspace, trusted: false });
});

test("no path leads out of the workspace", async () => {
  const outer = temporaryWorkspace();
  writeFile(outer, "outside.ts", "");
  const workspace = path.join(outer, "inner");
  const { dir, append } = journal(workspace, "run");
  append([...task(1), FINISH]);
  fs.mkdirSync(path.join(dir, "output"));
  for (const link of [path.join(workspace, "link.ts"), path.join(dir, "output", "task.000001.1.stdout")]) {
    fs.symlinkSync(path.join(outer, "outside.ts"), link);
  }
  const { rpc } = await (await started(workspace)).connect();
  for (const file of ["../outside.ts", "link.ts", path.join(outer, "outside.ts")]) {
    await expect(rpc.loadCampaign(file)).rejects.toEqual(refusal("is outside"));
    await expect(rpc.start({ file, runs: [{}], detach: false })).rejects.toEqual(refusal("is outside"));
  }
  await expect(rpc.loadCampaign("missing.ts")).rejects.toEqual(refusal("There is no file missing.ts"));
  await expect(rpc.output("run", "task.000001", 1)).rejects.toEqual(refusal("is outside"));
  await expect(rpc.delete("../..")).rejects.toEqual(refusal("is not a run's id"));
});

test("links in a workspace's own records lead nowhere either", async () => {
  const [workspace, elsewhere] = [temporaryWorkspace(), temporaryWorkspace()];
  const theirs = journal(elsewhere, "theirs");
  theirs.append([FINISH]);
  const { dir } = journal(workspace, "hollow");
  fs.rmSync(path.join(dir, "journal.jsonl"));
  fs.symlinkSync(theirs.file, path.join(dir, "journal.jsonl"));
  fs.symlinkSync(theirs.dir, path.join(dir, "..", "linked"));
  writeFile(elsewhere, "private.json", '{"key":"value"}');
  fs.symlinkSync(path.join(elsewhere, "private.json"), path.join(workspace, ".flowscope", "window.json"));
  const stray = journal(workspace, "stray");
  stray.append([FINISH]);
  const file = JSON.stringify(path.relative(workspace, path.join(elsewhere, "private.json")));
  fs.writeFileSync(stray.file, fs.readFileSync(stray.file, "utf8").replace('"file":null', `"file":${file}`));

  const { rpc } = await (await started(workspace)).connect();
  const again = { settings: {}, detach: false };
  for (const run of ["hollow", "linked"]) {
    await expect(rpc.overview(run)).rejects.toEqual(refusal("is a link"));
    await expect(rpc.resume(run, again)).rejects.toEqual(refusal("is a link"));
  }
  await expect(rpc.resume("stray", again)).rejects.toEqual(refusal("is outside"));
  await expect(rpc.fork("stray", { ...again, at: "0", state: {} })).rejects.toEqual(refusal("is outside"));
  expect((await rpc.workspace()).preferences).toEqual({});
  await rpc.delete("linked");
  expect(fs.readdirSync(theirs.dir)).toEqual(["journal.jsonl"]);
});

test("a window that stops answering is dropped, and one that answers is kept", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { connect } = await started();
  const [alert, asleep] = [await connect(), await connect()];
  asleep.socket.pause();
  for (let round = 0; round < 2; round++) {
    const pinged = once(alert.socket, "ping");
    vi.advanceTimersByTime(30_000);
    await pinged;
    await alert.rpc.runs();
  }
  asleep.socket.on("error", () => {}).resume();
  await new Promise((closed) => asleep.socket.on("close", closed));
  expect(await alert.rpc.runs()).toEqual([]);
});

test("a journal of a newer format is listed as unreadable, beside the others", async () => {
  const workspace = temporaryWorkspace();
  journal(workspace, "good").append([FINISH]);
  writeFile(workspace, ".flowscope/runs/newer/journal.jsonl", '{"t":"run","format":99,"at":1}\n');
  const { rpc } = await (await started(workspace)).connect();
  await expect
    .poll(() => rpc.runs(), { timeout: 60_000 })
    .toMatchObject([
      { id: "good", status: "done", settings: { budget: "3" } },
      { id: "newer", status: "unreadable" },
    ]);
  await expect(rpc.overview("newer")).rejects.toEqual({ message: expect.stringContaining("format 99") });
});

test("a port that is taken is bad input", async () => {
  const { workspace, port } = await started();
  await expect(startHost(workspace, Number(port))).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringContaining(`Port ${port} cannot be used`),
  });
});
