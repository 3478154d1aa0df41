import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { loopback } from "./loopback.ts";
import { workspace } from "./workspace.ts";

const campaignOf = (body: string, options = "") => `
import { campaign, task, threads } from "flowscope";
const tiny = task({ name: "tiny" }, (n: number) => n);
export default campaign({ name: "many", backends: { here: threads({ workers: 2 }) }, ${options} async run() { ${body} } });`;

test("short tasks in batches stop exactly at the limit, and a fork counts only its own", async () => {
  const space = workspace({
    "many.ts": campaignOf("await Promise.all(Array.from({ length: 900 }, (_, n) => tiny(n)));"),
  });
  const started = (id: string) => space.journal(id).filter(({ t }) => t === "start").length;
  const { id, status } = await space.json("run", "many.ts", "--limit", "tasks=601");
  expect([status, started(id)]).toEqual(["paused", 601]);
  const fork = await space.json("fork", id, "--at", "task.000001");
  expect([fork.status, started(fork.id)]).toEqual(["paused", 601]);
  expect((await space.json("resume", id, "--limit", "tasks=900")).status).toBe("done");
  expect(started(id)).toBe(900);
});

test("a task is not started unless the core-hours that it states fit", async () => {
  const long = (minutes: number) => `tiny.with({ resources: { timeMinutes: ${minutes} } })(${minutes})`;
  const body = `await Promise.all([${long(40)}, ${long(50)}]); await ${long(90)};`;
  const space = workspace({ "many.ts": campaignOf(body, "limits: { coreHours: 1 },") });
  const { stdout, stderr } = await space.flowscope("run", "many.ts", "--json");
  expect(stderr).toContain("no room for the 1.5 core-hours that its next task reserves");
  const turns = space.journal(JSON.parse(stdout).id).filter(({ t }) => /^(start|end|pause)$/.test(t));
  expect(turns.map(({ t }) => t)).toEqual(["start", "end", "start", "end", "pause"]);
});

test("calls that no limit can hold are told of, once", async () => {
  const call = `trace.getTracer("own").startSpan("chat", { attributes: { "gen_ai.usage.input_tokens": 10 } }).end();`;
  const source = campaignOf(
    call.repeat(4),
    'limits: { tokens: 15 }, notify: ["sh", "-c", "echo $FLOWSCOPE_EVENT >> heard"],',
  );
  const space = workspace({ "many.ts": `import { trace } from "@opentelemetry/api";${source}` });
  const { stderr } = await space.flowscope("run", "many.ts");
  expect(stderr).toMatch(/which no limit can hold.*Used: 40 of 15 tokens \(25 over/s);
  expect(space.lines("heard")).toEqual(["limit", "done"]);
});

test("a thread that dies is told of, a hook's failure is reported, and its URL is kept nowhere", async () => {
  const { url, requests } = await loopback((_, response) => response.writeHead(500).end());
  const hooks = `notify: "${url}/written-secret",`;
  const space = workspace({ "many.ts": campaignOf("await tiny(1); process.exit(3);", hooks) });
  const { code, stderr } = await space.flowscope("run", "many.ts", "--notify", `${url}/typed-secret`);
  expect(requests.map(({ path: to, body }) => [to, JSON.parse(String(body)).event])).toEqual([
    ["/typed-secret", "failed"],
  ]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("the webhook answered with status 500")]);
  const files = fs.readdirSync(space.path(".flowscope"), { recursive: true, withFileTypes: true });
  const texts = files
    .filter((file) => file.isFile())
    .map((file) => fs.readFileSync(path.join(file.parentPath, file.name), "utf8"));
  expect(texts.join()).toContain("hidden.invalid");
  expect(stderr + texts.join()).not.toMatch(/(typed|written)-secret/);
});
