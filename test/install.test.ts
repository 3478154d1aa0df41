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
/** Each file is slow on a cluster's file system. */
const MAX_FILES = 7500;
const LENT = `
import { ChatOllama } from "@langchain/ollama";
import { ChatOpenAI } from "@langchain/openai";
import * as Plot from "@observablehq/plot";
import { trace } from "@opentelemetry/api";
import { campaign, inline } from "flowscope";

export default campaign({
  name: "lent",
  backends: { here: inline() },
  run: () => [new ChatOpenAI({ apiKey: "none" })._llmType(), new ChatOllama()._llmType(), Plot.lineY([1, 2]).plot().localName, trace.getTracer("t").startSpan("s").isRecording()],
});
`;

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

/** With links to the checkout's copies of the dependencies that it declares, and to no others. */
async function unpacked(home: Workspace, folder: string) {
  const modules = path.join(folder, "node_modules");
  const link = (target: string, name: string) => {
    fs.mkdirSync(path.dirname(path.join(modules, name)), { recursive: true });
    fs.symlinkSync(target, path.join(modules, name));
  };
  const installed = path.join(modules, "flowscope");
  fs.mkdirSync(installed, { recursive: true });
  await run(installed, "tar", "--strip-components=1", "-xzf", await tarball(home));
  const { dependencies, bin } = JSON.parse(fs.readFileSync(path.join(installed, "package.json"), "utf8"));
  for (const name of Object.keys(dependencies)) link(path.join(ROOT, "node_modules", name), name);
  link(path.join(installed, bin.flowscope), ".bin/flowscope");
  link(path.join(modules, "typescript/bin/tsc"), ".bin/tsc");
}

const byNpm = (pack: typeof tarball) => async (home: Workspace, folder: string) => {
  const flags = ["--prefer-offline", "--no-audit", "--no-fund"];
  await run(folder, "npm", "install", ...flags, await pack(home));
  const entries = fs.readdirSync(path.join(folder, "node_modules"), { recursive: true, withFileTypes: true });
  expect(entries.filter((entry) => entry.isFile()).length).toBeLessThan(MAX_FILES);
};

async function gitUrl(home: Workspace) {
  const repository = home.path("repository");
  fs.cpSync(ROOT, repository, { recursive: true, filter: (file) => !UNTRACKED.test(path.basename(file)) });
  const git = (...words: string[]) => run(repository, "git", ...words);
  await git("init", "-q");
  await git("add", ".");
  await git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "All");
  return `git+${pathToFileURL(repository).href}`;
}

// An install by npm takes minutes, so it is part of the soak.
const BY_NPM = [
  ["a tarball", byNpm(tarball)],
  ["a git URL", byNpm(gitUrl)],
] as const;

test.each(process.env.INSTALL_BY_NPM ? BY_NPM : ([["an unpacked tarball", unpacked]] as const))(
  "installed from %s, it makes, runs, type-checks and opens the starter",
  { timeout: 600_000 },
  async (_from, install) => {
    const home = workspace({ "my café/package.json": "{}" });
    const folder = home.path("my café");
    await install(home, folder);
    const installed = (program: string, ...words: string[]) =>
      run(folder, path.join(folder, "node_modules/.bin", program), ...words);

    await installed("flowscope", "init");
    await expect(installed("flowscope", "init")).rejects.toThrow("already there");
    expect(JSON.parse(await installed("flowscope", "run", "campaign.ts")).x).toBeCloseTo(1.3, 1);

    home.write(
      "my café/wrong.ts",
      'import { simulate } from "./campaign.ts";\nimport "flowscope/langgraph";\nsimulate("one");\n',
    );
    const checked = await installed("tsc").catch((failure) => failure.stdout);
    expect(checked.trim().split("\n")).toEqual([expect.stringMatching(/^wrong\.ts\(3,10\): error TS2345/)]);

    home.write("my café/lent.ts", LENT);
    expect(JSON.parse(await installed("flowscope", "run", "lent.ts"))).toEqual([
      "openai",
      "ollama",
      "svg",
      true,
    ]);

    if (testPython) {
      const example = "node_modules/flowscope/examples/active-learning/campaign.ts";
      const words = ["--workspace", ".", "--budget", "2", "--python", testPython];
      expect(JSON.parse(await installed("flowscope", "run", example, ...words)).samples).not.toEqual([]);
    }
    if (testPython && process.env.INSTALL_BY_NPM) {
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
