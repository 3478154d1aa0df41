import { expect, test } from "vitest";
import { describeWithPython, testPython } from "../python/interpreter.ts";
import { workspace } from "../workspace.ts";

const PYTHON = `
from flowscope import campaign, inline, task

@task
def pair(x):
    return x, x / 2

@campaign(backends={"here": inline()})
async def pairs():
    return [await pair(2.0), await pair(1.0)][::-1]
`;
const TYPESCRIPT = `
import { campaign, inline, task } from "flowscope";
const pair = task({ name: "pair" }, (x: number) => [x, x / 2]);
export default campaign({ name: "pairs", backends: { here: inline() }, run: async () => [await pair(1), await pair(2)] });
`;

describeWithPython("comparing", () => {
  test("work is paired by its arguments between languages, and a class counts within one", async () => {
    const space = workspace({
      "tuples.py": PYTHON,
      "lists.py": PYTHON.replace("x, x / 2", "[x, x / 2]"),
      "pairs.ts": TYPESCRIPT,
    });
    const run = async (file: string) => (await space.json("run", file, "--python", testPython)).id;
    const [tuples, lists, arrays] = await Promise.all(["tuples.py", "lists.py", "pairs.ts"].map(run));
    expect(await space.json("compare", tuples, arrays)).toMatchObject({ verdict: "same", agreeing: 2 });
    expect((await space.json("compare", tuples, lists)).differences[0]).toMatchObject({
      where: "task pair: result",
      left: "(2.0, 1.0)",
    });
  });
});
