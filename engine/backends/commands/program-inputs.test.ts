import fs from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { ProgramInputs } from "./program-inputs.ts";

const FILES = {
  "data/a.dat": "1",
  "data/b b.txt": "2",
  "models/fit.json": "{}",
  "sim.py": "import helper",
  "helper.py": "",
  "sim.ts": 'import "./part.js"',
  "part.ts": "",
};

test.each([
  ["cat WS/data/*.dat", ["data/a.dat", "data/b b.txt"]],
  ["cat WS/data/a$N.dat", ["data/a.dat"]],
  ["cat 'WS/data/b b.txt' > out", ["data/b b.txt"]],
  ["fit --model=WS/models/fit", ["models/fit.json"]],
  ["read [WS/data/a.dat]", ["data/a.dat"]],
  ["python3 WS/sim.py", ["helper.py", "sim.py"]],
  ["tsx LINK/sim.ts", ["part.ts", "sim.ts"]],
  ["cat LINK/data/a*", ["data/a.dat"]],
  ["cat /etc/hostname WS-other/data/a.dat", []],
])("%s names %j", (line, named) => {
  const [space, elsewhere] = [workspace(FILES), workspace()];
  fs.symlinkSync(space.dir, elsewhere.path("link"));
  const argv = ["sh", "-c", line.replaceAll("WS", space.dir).replace("LINK", elsewhere.path("link"))];
  const { digests } = new ProgramInputs({ argv }, null, space.path("scratch"), space.runDir("one"));
  expect(
    Object.keys(digests)
      .flatMap((name) => /^file (.*)/.exec(name)?.[1] ?? [])
      .sort(),
  ).toEqual(named);
});

test("a command is the same in another run and workspace, until a file that it names changes", () => {
  const inputs = (space, run: string) => {
    const dir = `${space.runDir(run)}/tasks/task.000001.1`;
    const spec = { argv: ["lmp", "-log", `${dir}/log`], stdin: `read_data ${space.path("data/a.dat")}\n` };
    return new ProgramInputs(spec, null, dir, space.runDir(run));
  };
  const [one, other] = [workspace(FILES), workspace(FILES)];
  const first = inputs(one, "a");
  expect([inputs(other, "b").digests, first.changed]).toEqual([first.digests, undefined]);
  one.write("data/a.dat", "10");
  expect(first.changed).toBe("data/a.dat");
  expect(inputs(one, "a").digests).not.toEqual(first.digests);
});
