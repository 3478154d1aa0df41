// Installs the package as users do, outside the checkout, and uses what arrives.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { testPython } from "./python/interpreter.ts";
import { ROOT, until, workspace, type Workspace } from "./workspace.ts";

const UNTRACKED = /^(node_modules|dist|test-results|\.git|\.flowscope|\.\w*cache)$/;

// The npm that runs these tests passes on its own project's folder.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|config_(local_prefix|call))/.test(name)),
);
env.NODE_EXTRA_CA_CERTS ??= process.env.REGISTRY_CA_CERTS;
const run = async (cwd: string, program: string, ...words: string[]) =>
  (await promisify(execFile)(program, words, { cwd, env })).stdout;

async function tarball(home: Workspace) {
  // From a copy, since packing would otherwise build again under the other tests' feet.
  const copy = home.path("package");
  const manifest = JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8"));
  for (const name of new Set<string>(manifest.files.map((pattern: string) => pattern.split("/")[0])))
    fs.cpSync(path.join(ROOT, name), path.join(copy, name), { recursive: true });
  home.write("package/package.json", JSON.stringify({ ...manifest, scripts: {} }));
  return path.join(copy, (await run(copy, "npm", "pack", "--silent")).trim());
}

async function gitUrl(home: Workspace) {
  const repository = home.path("repository");
  fs.cpSync(ROOT, repository, { recursive: true, filter: (file) => !UNTRACKED.test(path.basename(file)) });
  const git = (...words: string[]) => run(repository, "git", ...words);
  await git("init", "-q");
  await git("add", ".");
  await git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "All");
  return `git+${pathToFileURL(repository).href}`;
}

// npm builds a git URL's package and then installs it as a tarball. That takes minutes, so it is part of the soak.
test.each([process.env.INSTALL_FROM === "git" ? ["a git URL", gitUrl] : ["a tarball", tarball]] as const)(
  "installed from %s, it makes, runs, type-checks and opens the starter",
  { timeout: 600_000 },
  async (_from, pack) => {
    const home = workspace({ "my café/package.json": "{}" });
    const folder = home.path("my café");
    await run(folder, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", await pack(home));
    const npx = (...words: string[]) => run(folder, "npx", "--no", "--", ...words);

    await npx("flowscope", "init");
    await expect(npx("flowscope", "init")).rejects.toThrow("already there");
    expect(JSON.parse(await npx("flowscope", "run", "campaign.ts")).x).toBeCloseTo(1.3, 1);

    home.write(
      "my café/wrong.ts",
      'import { simulate } from "./campaign.ts";\nimport "flowscope/langgraph";\nsimulate("one");\n',
    );
    const checked = await npx("tsc").catch((failure) => failure.stdout);
    expect(checked.trim().split("\n")).toEqual([expect.stringMatching(/^wrong\.ts\(3,10\): error TS2345/)]);

    if (testPython) {
      const example = "node_modules/flowscope/examples/active-learning/campaign.ts";
      const words = ["--workspace", ".", "--budget", "2", "--python", testPython];
      expect(JSON.parse(await npx("flowscope", "run", example, ...words)).samples).not.toEqual([]);
      const target = ["--quiet", "--target", "site", "./node_modules/flowscope/python"];
      await run(folder, testPython, "-m", "pip", "install", ...target);
      expect(fs.existsSync(path.join(folder, "site/flowscope/py.typed"))).toBe(true);
    }

    const app = spawn(path.join(folder, "node_modules/.bin/flowscope"), ["open", "--no-open"], {
      cwd: folder,
      env,
    });
    let printed = "";
    app.stdout.on("data", (text) => (printed += text));
    try {
      const url = await until(() => /^http\S+(?=\n)/.exec(printed)?.[0]);
      expect(await (await fetch(url)).text()).toContain("<title>Flowscope");
    } finally {
      app.kill();
      await once(app, "exit");
    }
  },
);
