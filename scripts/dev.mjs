// The window with hot reload, on a real host. Arguments go to `flowscope open`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { buildIfStale, installIfStale, root } from "./steps.mjs";

installIfStale();
buildIfStale();
const words = ["dist/cli.js", "open", "--no-open", "--workspace", "examples", ...process.argv.slice(2)];
const host = spawn(process.execPath, words, { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
host.on("exit", (code) => process.exit(code ?? 1));
process.on("exit", () => host.kill());
const [line] = await once(createInterface(host.stdout), "line");
const { origin, search } = new URL(line);

const { createServer } = await import("vite");
const vite = await createServer({
  configFile: path.join(root, "vite.config.ts"),
  // The Host header passes unchanged, so the host's own checks of origin and token still hold.
  server: { host: "127.0.0.1", proxy: { "/rpc": { target: origin, ws: true } } },
});
await vite.listen();
console.log(`${vite.resolvedUrls.local[0]}${search}`);
