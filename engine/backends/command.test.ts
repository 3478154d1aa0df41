import fs from "node:fs";
import { command, file, inline, task, taskContext, threads } from "flowscope";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { until } from "../../test/workspace.ts";
import {
  failureOf,
  isRunning,
  loadTasks,
  openFlow,
  testFlow,
  type TestFlow,
} from "../flow/fixtures/test-flow.ts";

const { program, echo } = loadTasks(import.meta.url, "./fixtures/contract-tasks.mjs");
let on: TestFlow;
beforeAll(async () => void (on = await openFlow({ here: inline() })));
afterAll(() => on.close());

const run = (spec: unknown): Promise<any> => on.run(() => program(spec));
const sh = (script: string, rest = {}) => ({ argv: ["sh", "-c", script], ...rest });

describe.concurrent("a command", () => {
  test("gets its arguments as they are, with no shell", async () => {
    const words = ["a b", "$HOME", "*", "; echo x", "é", "", 1.5];
    const { stdout } = await run({ argv: ["printf", "[%s]", ...words] });
    expect(stdout).toBe("[a b][$HOME][*][; echo x][é][][1.5]");
  });

  test.each([
    [{ argv: ["no-such-solver"] }, 'The executable "no-such-solver" was not found on PATH'],
    [{ argv: ["echo hello"] }, "argv[0] is the executable alone"],
    [{ argv: ["./run.sh"], files: { "run.sh": "#!/bin/sh\n" } }, /"\.\/run\.sh" may not be executed.*chmod/],
    [{ argv: "ls -l" }, "argv must be an array of words"],
    [{ argv: ["ls"], cwd: "/" }, 'no option "cwd"'],
    [{ argv: ["ls"], files: { "../up": "" } }, `"../up" is not inside the command's folder`],
    [{ argv: ["ls"], outputs: ["a/../../up"] }, "is not inside the command's folder"],
    [sh("touch other", { outputs: ["energy.dat"] }), /left no file "energy\.dat".*holds other/],
    [sh("kill -SEGV $$"), "sh was killed by SIGSEGV"],
  ])("fails clearly: %j", async (spec, message) => {
    await expect(run(spec)).rejects.toThrow(message);
  });

  test("a script saved with CRLF line ends is told so", async () => {
    on.space.write("crlf.sh", "#!/bin/sh\r\necho hi\r\n");
    fs.chmodSync(on.space.path("crlf.sh"), 0o755);
    await expect(run({ argv: [file(on.space.path("crlf.sh"))] })).rejects.toThrow(/CRLF/);
  });

  test("long output is cut in the middle, says so, and is whole in its file", async () => {
    const { stdout } = await run(sh("seq 1 200000"));
    const [, cut, whole] = /\[(\d+) bytes were cut here\. The whole output is in (.*)\]/.exec(stdout)!;
    expect(stdout).toMatch(/^1\n2\n.*\n200000\n$/s);
    expect(fs.statSync(whole!).size - Number(cut)).toBe(256 * 1024);
  });

  test("a program that prints past the limit is ended, and a function's printing is dropped", async () => {
    const grow = `require("fs").ftruncateSync(1, 2 ** 30 + 1); setInterval(() => {}, 1000)`;
    await expect(run({ argv: [process.execPath, "-e", grow] })).rejects.toThrow("printed more than 1 GiB");
    const chatty = task({ name: "chatty" }, async () => {
      const log = `${on.dir}/output/${taskContext().uid}.1.stdout`;
      process.stdout.write("first");
      // The file is measured anew once the task has yielded.
      await new Promise(setImmediate);
      fs.truncateSync(log, 2 ** 30);
      for (const line of ["over", "dropped"]) process.stdout.write(line);
      return log;
    });
    const tail = fs.createReadStream(await on.run(() => chatty()), { start: 2 ** 30, encoding: "utf8" });
    expect((await tail.toArray()).join("")).toMatch(/^over\n\[.*limit of 1 GiB.*\]\n$/);
  });

  test("a timeout ends a tree that ignores SIGTERM, with a child that has left the group", async () => {
    const pids = on.flag();
    const detach = `const { pid } = require("child_process").spawn("sleep", ["600"], { detached: true });
      process.on("SIGTERM", () => {});
      require("fs").writeFileSync(process.argv[1], process.pid + " " + pid);`;
    const slow = command(
      { name: "slow", timeoutMs: 1500, retry: { maxAttempts: 50, on: () => !pids.text() } },
      () => ({
        argv: [process.execPath, "-e", detach, pids.file],
      }),
    );
    expect((await failureOf(on.run(() => slow()))).code).toBe("timeout");
    await until(() => !pids.text().split(" ").map(Number).some(isRunning));
  });

  test("what a program leaves running in its group ends with it", async () => {
    const { stdout } = await run(sh("sleep 600 & echo $!"));
    await until(() => !isRunning(Number(stdout)));
  });
});

describe("a file", () => {
  test("is fixed when it is taken, and a program that rewrites its input changes only its own copy", async () => {
    on.space.write("deck é.txt", "one\r\n");
    const deck = await on.run(() => file(on.space.path("deck é.txt")));
    on.space.write("deck é.txt", "two");
    const { outputs } = await run(sh("echo more >> deck", { files: { deck }, outputs: ["deck"] }));
    expect([await deck.text(), await outputs.deck.text()]).toEqual(["one\r\n", "one\r\nmore\n"]);
    expect(deck.path.startsWith(on.dir)).toBe(true);
  });

  test("makes another task when its content changes, and the same when only its time does", async () => {
    const keys = [];
    for (const text of ["a", "a", "b"]) {
      on.space.write("potential", text);
      const { uid } = await on.run(() => ({ uid: echo(file(on.space.path("potential"))).uid }));
      keys.push(JSON.stringify(on.journal().find((record) => record.uid === uid).args));
    }
    expect([keys[0] === keys[1], keys[1] === keys[2]]).toEqual([true, false]);
  });

  test("that is missing is named", () => {
    expect(() => file(on.space.path("gone.dat"))).toThrow(`There is no file at ${on.space.path("gone.dat")}`);
  });

  test("larger than any value may be feeds the next task, without passing through memory", async () => {
    const own = await testFlow({ pool: threads({ workers: 1 }) });
    const size = 2 ** 30 + 5;
    const before = process.resourceUsage().maxRSS;
    const { stdout } = await own.run(async () => {
      const make = `require("fs").writeFileSync("big", ""); require("fs").truncateSync("big", ${size})`;
      const { outputs } = await program({ argv: [process.execPath, "-e", make], outputs: ["big"] });
      return program({ argv: ["wc", "-c", outputs.big] });
    });
    expect(parseInt(stdout)).toBe(size);
    expect((process.resourceUsage().maxRSS - before) * 1024).toBeLessThan(size / 4);
  });
});
