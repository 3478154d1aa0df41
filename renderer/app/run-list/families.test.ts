import { expect, test } from "vitest";
import { byFamily } from "./families.ts";

function tree(newestFirst: string) {
  const runs = newestFirst.split(" ").map((entry) => {
    const [id, parent] = entry.split("<");
    return { id, fork: parent ? { parent, step: 1, uid: null } : null };
  });
  return byFamily(runs).map(({ run, depth }) => "-".repeat(depth) + run.id);
}

test("forks stand under their parents, and the family with the newest run comes first", () => {
  expect(tree("e<b other d<a b<a a orphan<gone")).toEqual(["a", "-b", "--e", "-d", "other", "orphan"]);
});

test("runs that name each other as parents are each listed once", () => {
  expect(tree("a<b b<a c<c")).toEqual(["b", "-a", "c"]);
});
