import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { journalPath, openJournal, readJournal } from "./journal-file.ts";
import { JournalWriter } from "./writer.ts";

const HEADER = { t: "run", format: 1, at: 0, id: "a" };
const metric = (name: string) => ({ t: "metric", at: 1, name, step: 0, value: 1, key: "k" });
const text = fc.oneof(fc.string({ unit: "binary", maxLength: 8 }), fc.constantFrom("é\n€", "\u2028𝛼\r"));
const journals = fc
  .array(text, { minLength: 2, maxLength: 6 })
  .map((names) => [HEADER, ...names.map(metric)]);
const linesOf = (records: object[]) => records.map((record) => Buffer.from(`${JSON.stringify(record)}\n`));

function write(dir: string, records: any[]) {
  const writer = new JournalWriter(dir, (error) => expect.fail(error.message));
  for (const record of records) writer.append(record);
  writer.close();
}

test("a journal cut at any byte gives exactly its whole lines, and the rest once it has arrived", () => {
  const { dir } = workspace();
  fc.assert(
    fc.property(journals, (records) => {
      const whole = Buffer.concat(linesOf(records));
      fs.writeFileSync(journalPath(dir), "");
      const followed = [];
      const reader = openJournal(dir);
      for (let cut = 1; cut <= whole.length; cut++) {
        fs.appendFileSync(journalPath(dir), whole.subarray(cut - 1, cut));
        const count = whole.subarray(0, cut).filter((byte) => byte === 10).length;
        expect([...readJournal(dir)]).toEqual(records.slice(0, count));
        followed.push(...reader.records());
      }
      expect(followed).toEqual(records);
    }),
    { seed: 10, numRuns: 8 },
  );
});

test("a writer goes on after a cut at any byte, and loses only the torn line", () => {
  const { dir } = workspace();
  fc.assert(
    fc.property(journals, fc.nat(), (records, at) => {
      const [header, ...rest] = linesOf(records);
      const body = Buffer.concat(rest);
      const kept = body.subarray(0, at % body.length);
      fs.writeFileSync(journalPath(dir), Buffer.concat([header!, kept]));
      write(dir, [metric("after")]);
      const count = 1 + kept.filter((byte) => byte === 10).length;
      expect([...readJournal(dir)]).toEqual([...records.slice(0, count), metric("after")]);
    }),
    { seed: 10, numRuns: 40 },
  );
});

test("a damaged line in the middle is refused with its number, and the file is left as it is", () => {
  const { dir } = workspace();
  const damage = fc.constantFrom<(line: Buffer, at: number) => any>(
    (line, at) => line.subarray(0, at),
    (line, at) => line.subarray(at),
    (line, at) => Buffer.from(line).fill(0, at),
    (line) => Buffer.concat([line, line]),
    () => "null",
    () => '{"at":1}',
    () => '{"t":"end"}',
    () => JSON.stringify(HEADER),
  );
  fc.assert(
    fc.property(journals, fc.nat(), fc.nat(), damage, (records, which, at, spoil) => {
      const lines = linesOf(records);
      const index = 1 + (which % (lines.length - 2));
      const line = lines[index]!.subarray(0, -1);
      lines[index] = Buffer.concat([
        Buffer.from(spoil(line, 1 + (at % (line.length - 1)))),
        Buffer.from("\n"),
      ]);
      fs.writeFileSync(journalPath(dir), Buffer.concat(lines));
      const position = Buffer.concat(lines.slice(0, index)).length;
      expect(() => [...readJournal(dir)]).toThrow(
        RegExp(`damaged at byte ${position}, on line ${index + 1}\\..*head -n ${index} `),
      );
      expect(fs.readFileSync(journalPath(dir))).toEqual(Buffer.concat(lines));
      fs.truncateSync(journalPath(dir), position);
      expect([...readJournal(dir)]).toEqual(records.slice(0, index));
    }),
    { seed: 10, numRuns: 150 },
  );
});

test("a line longer than a batch is read whole, and a newer format is refused by name", () => {
  const { dir } = workspace();
  const records = [HEADER, metric("é".repeat(1_500_000)), metric("last")];
  write(dir, records);
  expect([...readJournal(dir)]).toEqual(records);
  fs.writeFileSync(journalPath(dir), `${JSON.stringify({ t: "run", format: 3 })}\n`);
  expect(() => [...readJournal(dir)]).toThrow(/has journal format 3.*Upgrade/);
});

test("a journal that Windows has given CRLF line ends reads the same", () => {
  const { dir } = workspace();
  const records = [HEADER, metric("a")];
  fs.writeFileSync(journalPath(dir), `${records.map((record) => JSON.stringify(record)).join("\r\n")}\r\n`);
  expect([...readJournal(dir)]).toEqual(records);
  expect([...readJournal(dir, ["run"])]).toEqual([HEADER]);
});
