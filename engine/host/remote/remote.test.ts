// `flowscope open --ssh` against a real sshd. e2e/remote.spec.ts has the window, with Slurm behind it.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import pidtree from "pidtree";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { missingForSsh } from "../../../scripts/cluster-tools.mjs";
import { isRunning, ROOT, until, workspace } from "../../../test/workspace.ts";
import { mustSkip } from "../../backends/slurm/fixtures/local-slurm.ts";
import { client } from "../fixtures/client.ts";
import type { LinkState } from "../link-state.ts";
import { serve } from "../server.ts";
import { BANNER, startSshd } from "./fixtures/local-sshd.ts";
import { Link } from "./link.ts";
import { checkTarget } from "./ssh.ts";
import { tunnelTo } from "./tunnel.ts";

const FOLDER = `-it's "a" $(lab) é`;

const CAMPAIGN = `
  import fs from "node:fs";
  import { setTimeout as sleep } from "node:timers/promises";
  import { campaign, command, inline } from "flowscope";
  const fill = command({ name: "fill" }, () => ({ argv: ["sh", "-c", "head -c 20000000 /dev/zero >large"] }));
  export default campaign({
    name: "gated",
    backends: { here: inline() },
    async run() {
      await fill();
      while (!fs.existsSync("gate")) await sleep(20);
      return process.env.FROM_PROFILE;
    },
  });`;

/** A login node with chatty start-up files, and a workspace in its home that has this copy of Flowscope. */
async function loginNode(variables = {}) {
  const sshd = await startSshd(variables);
  onTestFinished(() => sshd.stop());
  const write = (name: string, text: string) => {
    fs.mkdirSync(path.dirname(sshd.at(`home/${name}`)), { recursive: true });
    fs.writeFileSync(sshd.at(`home/${name}`), text, { mode: 0o755 });
  };
  write(".bashrc", "printf 'Quota: 93%%'; echo 'stty: not a terminal' >&2");
  write(".profile", `echo Welcome; export FROM_PROFILE="it's set" FLOWSCOPE_NODE='${process.execPath}'`);
  write(`${FOLDER}/campaign.ts`, CAMPAIGN);
  fs.mkdirSync(sshd.at("home/node_modules"));
  fs.symlinkSync(ROOT, sshd.at("home/node_modules/flowscope"));
  return { ...sshd, write };
}

/** A link in this process. */
function linkTo(node: { env: { PATH: string } }, folder: string) {
  vi.stubEnv("PATH", node.env.PATH);
  const downs: LinkState[] = [];
  const listener = { message() {}, connected() {}, down: (state: LinkState) => downs.push(state) };
  const link = new Link({ destination: "cluster", workspace: folder }, listener);
  onTestFinished(() => {
    link.close();
    vi.unstubAllEnvs();
  });
  return { link, downs };
}

test("a destination is one name, and never an option or a command", () => {
  const check = (destination: string) => () => checkTarget({ destination, workspace: "." });
  for (const good of ["hpc", "a.b@login-1.example.org", "ssh://me@[::1]:2222", "LAB\\me@hpc"]) check(good)();
  for (const bad of ["", "-oProxyCommand=date", "me@-x", "hpc -p 2", "a;b", "$(a)", "a\n", "h".repeat(256)])
    expect(check(bad)).toThrow("--ssh takes one destination");
});

describe.skipIf(mustSkip("open --ssh", missingForSsh()))("open --ssh", () => {
  test("a run outlives the link, the command and the host, which is private and is found again", async () => {
    const node = await loginNode();
    const laptop = workspace();
    async function open(folder: string) {
      const cli = laptop.start(["open", "--ssh", "cluster", "--workspace", folder, "--no-open"], node.env);
      const url = await until(() => /^http\S+(?=\n)/m.exec(cli.output.stdout)?.[0]);
      const pid = Number(/process (\d+)/.exec(cli.output.stderr)![1]);
      const says = (words: string) => until(() => cli.output.stderr.includes(words));
      return { ...cli, ...client(url), url, pid, says };
    }
    const first = await open(`~/${FOLDER}`);
    expect(first.output.stderr).toMatch(new RegExp(`^${BANNER}[^]*Started a host`));
    const { rpc } = await first.connect();
    expect((await rpc.workspace()).path).toBe(node.at(`home/${FOLDER}`));
    const [id] = await rpc.start({ file: "campaign.ts", runs: [{}], detach: false });

    expect((await first.get("/")).statusCode).toBe(403);
    await expect(first.socket("?token=guess")).rejects.toThrow("403");
    expect(fs.statSync(node.at(`tmp/flowscope-hosts-${process.getuid!()}`)).mode & 0o077).toBe(0);
    if (process.platform === "linux") {
      const token = new URLSearchParams(first.search).get("token")!;
      const read = (pid: string | number, part: string) =>
        fs.promises.readFile(`/proc/${pid}/${part}`, "latin1").catch(() => "");
      const ours = [
        first.child.pid!,
        first.pid,
        ...(await pidtree(first.child.pid!)),
        ...(await pidtree(first.pid)),
      ];
      const shown = await Promise.all(ours.map((pid) => read(pid, "cmdline")));
      expect(shown.join()).toMatch(/ssh-host\.js[^]*cluster/);
      expect(shown.join()).not.toContain(token);
    }

    // The key is refused after the cut, as where a second factor has run out.
    fs.renameSync(node.at("key.pub"), node.at("key.away"));
    node.cut();
    await first.says("The link to cluster is down. Runs do not need it.");
    expect((await first.get(`/${first.search}`)).statusCode).toBe(503);
    const icon = fs.readdirSync(path.join(ROOT, "dist/renderer/assets"))[0];
    const waited = first.get(`/assets/${icon}${first.search}`);
    node.mend();
    await first.says("Permission denied (publickey).\nPress Enter to log in again.");
    fs.renameSync(node.at("key.away"), node.at("key.pub"));
    first.child.stdin.write("\n");
    await first.says(`Found the host`);
    expect((await waited).statusCode).toBe(200);
    expect(node.logins()).toBe(3);

    first.child.kill("SIGINT");
    expect(await first.ended).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("Runs on cluster go on"),
    });
    // As a shell here gives an unquoted ~.
    const second = await open(path.join(os.homedir(), FOLDER));
    expect(second.pid).toBe(first.pid);

    process.kill(second.pid, "SIGKILL");
    await until(() => !isRunning(second.pid));
    const again = (await until(() => second.connect())).rpc;
    expect(node.logins()).toBe(4);
    expect((await again.overview(id)).status).toBe("running");
    node.write(`${FOLDER}/gate`, "");
    await until(async () => (await again.overview(id)).status === "done");
    expect(await again.valueText(id, { of: "run", part: "result" }, [])).toContain("it's set");

    const large = fs
      .readdirSync(node.at(`home/${FOLDER}/.flowscope/runs/${id}`), { recursive: true, encoding: "utf8" })
      .find((name) => name.endsWith("/large"))!;
    const download = await fetch(
      new URL((await again.downloadAddress(id, large)) + second.search, second.url),
    );
    expect(download.headers.get("content-security-policy")).toContain("sandbox");
    expect((await download.arrayBuffer()).byteLength).toBe(20_000_000);
  });

  test("a silent link is given up and made again, and a host that nobody needs ends", async () => {
    const node = await loginNode({ FLOWSCOPE_HOST_IDLE_MINUTES: "0" });
    const { link, downs } = linkTo(node, FOLDER);
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    await link.open();
    const server = await serve(0, tunnelTo(link));
    onTestFinished(() => server.close());
    const { socket } = await client(server.url).connect();
    node.freeze();
    vi.advanceTimersByTime(35_000);
    await new Promise((closed) => socket.on("close", closed));
    await until(() => downs.length > 0 && link.connection);
    expect(downs[0]).toMatchObject({ status: "reconnecting", reason: "The link fell silent." });
    const { pid } = link.connection!.greeting;
    link.close();
    node.cut();
    await until(() => !isRunning(pid));
  });

  test("whatever is missing there is named, with a fix that needs no root", async () => {
    const node = await loginNode();
    const open = (folder: string) => linkTo(node, folder).link.open();
    await expect(open("~/nowhere")).rejects.toThrow(
      "~/nowhere is not a folder that you can enter on cluster",
    );
    fs.rmSync(node.at("home/node_modules/flowscope"));
    node.write(
      ".profile",
      `PATH='${node.at("home/bin")}':/usr/bin:/bin; export FLOWSCOPE_NODE='${process.execPath}'`,
    );
    node.write("bin/flowscope/not-a-program", "");
    await expect(open(".")).rejects.toThrow(/not installed on cluster[^]*--prefix ~\/.local/);
    node.write("node_modules/flowscope/dist/cli.js", "");
    await expect(open(".")).rejects.toThrow(/does not fit this one[^]*npm install/);
    const greeting = JSON.stringify({ kind: "ready", link: 2, version: "9.0.0" });
    node.write("node_modules/flowscope/dist/ssh-relay.js", `console.log('\\nflowscope-link:${greeting}')`);
    await expect(open(".")).rejects.toThrow(/Flowscope 9.0.0 on cluster does not fit [^]*npm install/);
    node.write(".profile", `PATH='${node.at("home/bin")}':/usr/bin:/bin`);
    node.write("bin/node", "#!/bin/sh\necho v20.9.1");
    await expect(open(".")).rejects.toThrow(
      /has Node 20.9.1, and Flowscope needs 20.20[^]*tar -xz -C ~\/.local/,
    );
    node.write(".bashrc", "echo 'This account is locked.' >&2; exit 1");
    await expect(open(".")).rejects.toThrow(
      "Logged in, but Flowscope did not start: This account is locked.",
    );
  });
});
