import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT, workspace } from "../../test/workspace.ts";

const withoutIds = (text: string) => text.replace(/Run \w{10}/g, "Run");
const shown = (file: string) =>
  JSON.parse(fs.readFileSync(file, "utf8")).cells.flatMap(({ outputs = [] }) =>
    outputs.map(({ data }) => withoutIds((data["image/svg+xml"] ?? data["text/plain"]).join(""))),
  );

test("a colleague gets the outputs that the file shows, and running it again starts no run", async () => {
  const folder = workspace();
  for (const name of ["notebooks", "ai-hpc-coupling"]) {
    const filter = (file: string) => path.basename(file) !== ".flowscope";
    fs.cpSync(path.join(ROOT, "examples", name), folder.path(name), { recursive: true, filter });
  }
  const file = "notebooks/substitution.ipynb";
  const first = await folder.flowscope("notebook", file, "--output", "out.ipynb");
  expect(first).toMatchObject({ code: 0, stderr: "" });
  expect(first.stdout).toMatch(/flowgentic +5 +20 +2\.76961 .*\ndirect +5 +20 +2\.76961 [^]*fork +16 +8\n/);
  expect(shown(folder.path("out.ipynb"))).toEqual(shown(folder.path(file)));
  expect(await folder.flowscope("notebook", file)).toEqual(first);
  expect(await folder.json("runs")).toHaveLength(3);
});
