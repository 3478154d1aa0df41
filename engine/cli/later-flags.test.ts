import { expect, test } from "vitest";
import { START_FLAGS, takeLaterFlags } from "./later-flags.ts";

test("--no-cache takes no value, and is left to a boolean setting named cache", () => {
  const take = (type: "boolean" | "string", ...words: string[]): unknown =>
    takeLaterFlags(words, START_FLAGS, { settings: [{ key: "cache", flag: "cache", type }] });
  expect(take("string", "--no-cache", "--cache", "x")).toEqual([{ "no-cache": [""] }, ["--cache", "x"]]);
  expect(take("boolean", "--no-cache")).toEqual([{}, ["--no-cache"]]);
  expect(take("boolean", "--flowscope-no-cache")).toEqual([{ "no-cache": [""] }, []]);
  expect(() => take("string", "--no-cache=false")).toThrow("--no-cache takes no value.");
});

test("a name that is too long is refused, and so are too many tags", () => {
  const name = (length: number): unknown =>
    takeLaterFlags(["--name", "x".repeat(length)], START_FLAGS, { settings: [] })[0];
  expect(name(500)).toEqual({ name: ["x".repeat(500)] });
  expect(() => name(501)).toThrow("at most 500 characters");
  const tags = ["--tag", Array.from({ length: 201 }, (_, n) => n).join()];
  expect(() => takeLaterFlags(tags, START_FLAGS, { settings: [] })).toThrow("at most 200");
});
