import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { createBirpc } from "birpc";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { FINISH, journal, task, temporaryWorkspace, writeFile } from "../index/fixtures/journals.ts";
import { startHost } from "./host.ts";
import type { HostFunctions } from "./protocol.ts";

async function started(workspace = temporaryWorkspace()) {
  const host = await startHost(workspace);
  onTestFinished(() => host.close());
  const { origin, search, port } = new URL(host.url);
  const get = async (target: string, headers = {}) => {
    const [response] = await once(http.get(origin + target, { headers, agent: false }), "response");
    return response.resume() as http.IncomingMessage;
  };
  const socket = async (query = search, headers = {}) => {
    const opened = new WebSocket(`ws://127.0.0.1:${port}/rpc${query}`, { headers });
    await once(opened, "open");
    return opened;
  };
  const connect = async () => {
    const opened = await socket();
    return createBirpc<HostFunctions>(
      { changed() {} },
      {
        post: (text) => opened.send(text),
        on: (receive) => opened.on("message", receive),
        serialize: JSON.stringify,
        deserialize: JSON.parse,
      },
    );
  };
  return { workspace, search, port, get, socket, connect };
}

test("the page needs the token, or the cookie that the token earned", async () => {
  const { get, search } = await started();
  expect((await get("/")).statusCode).toBe(403);
  expect((await get("/?token=wrong")).statusCode).toBe(403);
  const { statusCode, headers } = await get(`/${search}`);
  expect(statusCode).toBe(200);
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'/);
  expect((await get("/", { cookie: headers["set-cookie"]![0].split(";")[0] })).statusCode).toBe(200);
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

test("a message that is no call ends its own connection only", async () => {
  const { socket, connect, workspace } = await started();
  const rpc = await connect();
  for (const message of ["{", "null"]) {
    const broken = await socket();
    broken.send(message);
    await once(broken, "close");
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
  const rpc = await (await started(workspace)).connect();
  const refusal = (words: string) => ({ message: expect.stringContaining(words) });
  for (const file of ["../outside.ts", "link.ts", path.join(outer, "outside.ts")]) {
    await expect(rpc.loadCampaign(file)).rejects.toEqual(refusal("is outside"));
    await expect(rpc.start({ file, runs: [{}], detach: false })).rejects.toEqual(refusal("is outside"));
  }
  await expect(rpc.loadCampaign("missing.ts")).rejects.toEqual(refusal("There is no file missing.ts"));
  await expect(rpc.output("run", "task.000001", 1)).rejects.toEqual(refusal("is outside"));
  await expect(rpc.delete("../..")).rejects.toEqual(refusal("is not a run's id"));
});

test("a journal of a newer format is listed as unreadable, beside the others", async () => {
  const workspace = temporaryWorkspace();
  journal(workspace, "good").append([FINISH]);
  writeFile(workspace, ".flowscope/runs/newer/journal.jsonl", '{"t":"run","format":99}\n');
  const rpc = await (await started(workspace)).connect();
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
