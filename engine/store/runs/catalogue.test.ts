import fs from "node:fs";
import { expect, test } from "vitest";
import { FINISH, journal, temporaryWorkspace } from "../disk/fixtures/journals.ts";
import { findRun, findRunWhere } from "./catalogue.ts";

function runAt(workspace: string, id: string, at: number) {
  const made = journal(workspace, id);
  made.append([FINISH]);
  fs.writeFileSync(
    made.file,
    fs.readFileSync(made.file, "utf8").replace('"at":1,', `"at":${at},"key":"${id}",`),
  );
  return made;
}

test("a damaged run is still the last, and still has its key", () => {
  const workspace = temporaryWorkspace();
  runAt(workspace, "z-older", 100);
  const newer = runAt(workspace, "newer", 200);
  runAt(workspace, "a-oldest", 50);
  const withKey = (wanted: string) => findRunWhere(workspace, ({ key }) => key === wanted);
  expect(withKey("newer")).toMatchObject({ id: "newer", status: "done" });
  expect(withKey("other")).toBeUndefined();

  fs.appendFileSync(newer.file, "\0\0\0\n");
  expect(findRun(workspace, "last")).toBe(newer.dir);
  expect(() => withKey("newer")).toThrow(/newer.journal.jsonl is damaged/);
  expect(withKey("z-older")).toMatchObject({ id: "z-older" });

  fs.writeFileSync(newer.file, `${JSON.stringify({ t: "run", format: 99 })}\n`);
  expect(findRun(workspace, "last")).toBe(newer.dir);
});
