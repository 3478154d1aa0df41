// Starting the shell, with small programs in the place of Electron's binary. e2e/shell.spec.ts needs the real one.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { loopback } from "../../test/loopback.ts";
import { until, workspace } from "../../test/workspace.ts";
import { desktopCommand, downloadElectron, electronBinary, hasDisplay, startDesktop } from "./desktop.ts";

function shell(script: string) {
  const folder = workspace({ "it's [here]/electron": `#!/bin/sh\n${script}\n` });
  const binary = folder.path("it's [here]/electron");
  fs.chmodSync(binary, 0o755);
  const said: string[] = [];
  return { folder, said, ...startDesktop(binary, { workspace: "/lab" }, (text) => said.push(text)) };
}

test.each([
  ["linux", {}, false],
  ["linux", { DISPLAY: ":0" }, true],
  ["linux", { WAYLAND_DISPLAY: "wayland-0" }, true],
  ["darwin", {}, true],
  ["darwin", { SSH_CONNECTION: "yes" }, false],
  ["win32", {}, true],
] as const)("on %s with %o there is a display: %s", (platform, env, expected) => {
  expect(hasDisplay(platform, env)).toBe(expected);
});

test("the shell is told which Node started it, and gets no token among its arguments", () => {
  const url = "http://127.0.0.1:1/?token=secret";
  const { args, env } = desktopCommand({ url }, { ELECTRON_RUN_AS_NODE: "1" });
  expect(env).toEqual({ FLOWSCOPE_NODE: process.execPath, FLOWSCOPE_WINDOW_URL: url });
  expect(args.join(" ")).not.toMatch(/secret|sandbox/);
});

test("the shell is out of reach of the terminal's Ctrl-C, and is told to quit through its stdin", async () => {
  const { said, ended, quit } = shell("echo $$ $(ps -o pgid= -p $$) >&2; cat; echo quitting >&2");
  const [pid, group] = (await until(() => said[0])).trim().split(" ");
  expect(group).toBe(pid);
  quit();
  expect([await ended, said.at(-1)]).toEqual([null, "quitting\n"]);
});

test("a sandbox that aborts gets a remedy that keeps it on, and any other failure its last words", async () => {
  const abort =
    "FATAL:setuid_sandbox_host.cc(163)] The SUID sandbox helper binary was found, but is not configured";
  const { folder, ended } = shell(`echo '${abort}' >&2; kill -TERM $$`);
  const { problem, fix } = (await ended)!;
  expect(problem).toContain("does not let Electron set up its sandbox");
  expect(fix).not.toContain("--no-sandbox");
  const [, printing] = /(printf .*) \| sudo tee/.exec(fix!)!;
  expect(spawnSync("sh", ["-c", printing], { encoding: "utf8" }).stdout).toBe(
    `abi <abi/4.0>, profile flowscope "${folder.dir}/it's \\[here\\]/electron" flags=(unconfined) { userns, }\n`,
  );
  expect(await shell("echo 'libnss3.so: cannot open' >&2; exit 127").ended).toEqual({
    problem: "Electron exited with code 127 (libnss3.so: cannot open)",
    fix: null,
  });
});

test.skipIf(electronBinary())("the download goes through npm's proxy, and its failure is told", async () => {
  const [mirror, proxy] = [
    await loopback((_, response) => response.writeHead(404).end()),
    await loopback(() => {}),
  ];
  const asked: string[] = [];
  proxy.server.on("connect", ({ url }, socket) => {
    asked.push(url!);
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
  });
  const folder = workspace();
  const env = {
    ELECTRON_MIRROR: `${mirror.url}/`,
    electron_config_cache: folder.dir,
    npm_config_proxy: proxy.url,
  };
  const output = fs.openSync(folder.path("output"), "w");
  expect((await downloadElectron(output, env))?.fix).toContain("HTTPS_PROXY");
  fs.closeSync(output);
  expect([asked, mirror.requests]).toEqual([[new URL(mirror.url).host], []]);
  expect(folder.lines("output").join()).toContain("407");
});
