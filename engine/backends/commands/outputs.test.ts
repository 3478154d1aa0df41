import fs from "node:fs";
import path from "node:path";
import { command, file, inline, type CommandSpec, type FileValue } from "flowscope";
import { afterAll, beforeAll, describe, expect, expectTypeOf, test } from "vitest";
import { openFlow, type TestFlow } from "../../flow/fixtures/test-flow.ts";

let on: TestFlow;
beforeAll(async () => {
  on = await openFlow({ here: inline() });
  on.space.write("elsewhere/secret.xyz", "not the task's");
});
afterAll(() => on.close());

const program = command({ name: "program" }, (spec: CommandSpec) => spec);
async function left(script: string, outputs: string[], files: CommandSpec["files"] = {}) {
  const env = { ELSEWHERE: on.space.path("elsewhere") };
  return (await on.run(() => program({ argv: ["sh", "-ec", script], outputs, files, env }))).outputs;
}
const tree = (folder: FileValue) => fs.readdirSync(folder.path, { recursive: true, encoding: "utf8" }).sort();

describe("a glob", () => {
  const MANY = `mkdir -p run-1/deep run-2; touch 10.xyz 2.xyz .hidden.xyz run.log run-1/a.xyz run-1/deep/b.xyz`;

  test.each([
    [MANY, ["run.log", "*.xyz", "2.*"], ["run.log", "2.xyz", "10.xyz"]],
    [MANY, ["**/*.xyz", "!**/deep/**", "!1*"], ["2.xyz", "run-1/a.xyz"]],
    [MANY, ["run*"], ["run-1", "run-2", "run.log"]],
    [MANY, ["run*/"], ["run-1", "run-2"]],
    [MANY, ["./run-1/**"], ["run-1/a.xyz", "run-1/deep/b.xyz"]],
    [MANY, [".*", "{run.log,*.dump}"], [".hidden.xyz", "run.log"]],
    ["touch 'a[1].txt' a1.txt '!b' '*'", ["a[1].txt", "!b", "*"], ["a[1].txt", "!b", "*"]],
    [
      "mkdir 'Cu(111)'; touch 'Cu(111)/é+ 1' 'Cu(111).x' Cu111.x",
      ["Cu(111)/*", "Cu(111).*"],
      ["Cu(111)/é+ 1", "Cu(111).x"],
    ],
    ['touch a; ln -s a b.xyz; ln -s gone c.xyz; ln -s "$ELSEWHERE" far', ["**/*.xyz"], ["b.xyz"]],
  ])("after `%s`, %j gives %j", async (script, outputs, keys) => {
    expect(Object.keys(await left(script, outputs))).toEqual(keys);
  });

  test.each([
    ["touch a.log", ["a.log", "*.xyz"], /left no file that matches "\*\.xyz".*holds a\.log/],
    ["touch a", ["a", "!b"], 'left no file "!b"'],
    ['ln -s "$ELSEWHERE/secret.xyz" .', ["*.xyz"], /"secret\.xyz" leads outside.*"!secret\.xyz"/],
    ['ln -s "$ELSEWHERE" far', ["far/*"], '"far/secret.xyz" leads outside'],
    ["true", ["{..,none}/*"], /leads outside|no file that matches/],
  ])("after `%s`, %j fails", async (script, outputs, message) => {
    await expect(left(script, outputs)).rejects.toThrow(message);
  });

  test("passes over the inputs that are unchanged", async () => {
    const { set } = await left("mkdir set; echo 1 > set/a; echo 2 > set/b", ["set"]);
    const files = { same: "1", "./edited": "1", "in/deck": "1", kept: set!, grown: set! };
    const script = "printf 2 > edited; echo 3 > grown/b; touch new";
    expect(Object.keys(await left(script, ["*"], files))).toEqual(["edited", "grown", "new"]);
    expect(Object.keys(await left(script, ["*/*", "same"], files))).toEqual(["grown/b", "same"]);
    await expect(left("true", ["s*"], files)).rejects.toThrow('only unchanged inputs that match "s*"');
  });

  test("lets the result's type have any key, where names alone do not", () => {
    const named = command({ name: "named" }, () => ({ argv: ["true"], outputs: ["log"] }));
    const mixed = command({ name: "mixed" }, () => ({ argv: ["true"], outputs: ["log", "*.xyz"] }));
    expectTypeOf<keyof Awaited<ReturnType<typeof named>>["outputs"]>().toEqualTypeOf<"log">();
    expectTypeOf<Awaited<ReturnType<typeof mixed>>["outputs"]["2.xyz" | "log"]>().toEqualTypeOf<FileValue>();
  });
});

test("a named output that is a link gives the file that it leads to", async () => {
  const { link } = await left('ln -s "$ELSEWHERE/secret.xyz" link', ["link"]);
  expect([await link!.text(), fs.lstatSync(link!.path).isFile()]).toEqual(["not the task's", true]);
});

describe("a folder", () => {
  test("is kept whole, with copies for its links, and a program changes only its own copy", async () => {
    const make = "mkdir -p out/empty out/9; echo 1 > out/9/.a; ln -s 9 out/last; ln -s 9/.a out/b";
    const out = (await left(make, ["out/"]))["out/"]!;
    expect(path.relative(on.dir, out.path)).toMatch(/^files\/[\da-f]{64}\/out$/);
    const { copy } = await left("echo 2 >> copy/b; rmdir copy/empty", ["copy"], { copy: out });
    expect(tree(out)).toEqual(["9", "9/.a", "b", "empty", "last", "last/.a"]);
    expect(tree(out).filter((name) => fs.lstatSync(path.join(out.path, name)).isSymbolicLink())).toEqual([]);
    expect([out, copy!].map((each) => fs.readFileSync(`${each.path}/b`, "utf8"))).toEqual(["1\n", "1\n2\n"]);
    await expect(out.text()).rejects.toThrow("is a folder, which has no text");
  });

  test("is known by its names and contents, and an empty one is no empty file", async () => {
    const scripts = ["echo 1 > a", "echo 1 > a; touch -t 200001010000 a", "echo 2 > a", "echo 1 > b", "true"];
    const kept = await Promise.all([
      ...scripts.map((script) => left(`mkdir out; cd out; ${script}`, ["out"])),
      left("touch out", ["out"]),
    ]);
    const paths = kept.map(({ out }) => out!.path);
    expect(paths.map((each) => paths.indexOf(each))).toEqual([0, 0, 2, 3, 4, 5]);
  });

  test.each([
    ['mkdir out; ln -s "$ELSEWHERE/secret.xyz" out', '"secret.xyz" in it is a link that leads outside it'],
    ['ln -s "$ELSEWHERE" out', `"out" leads outside the command's folder`],
    ["mkdir out; ln -s gone out/a", '"a" in it is a link that leads nowhere'],
    ["mkdir -p out/a; ln -s .. out/a/up", '"a/up" in it is a link to a folder that holds it'],
    ["mkdir out; mkfifo out/pipe", '"pipe" in it is neither a file nor a folder'],
  ])("is refused after `%s`", async (script, message) => {
    await expect(left(script, ["out"])).rejects.toThrow(message);
  });

  test("that holds the run is refused", async () => {
    await expect(on.run(() => file(on.space.dir))).rejects.toThrow("it holds the run itself");
  });
});
