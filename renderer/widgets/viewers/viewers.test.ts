import fc from "fast-check";
import { expect, test } from "vitest";
import { diffRows, foldRows } from "./diff-rows.ts";
import { parseCsv } from "./formats/csv.ts";
import { kindOf } from "./kinds.ts";
import { chosenColumns, plottable, ROW, seriesOf } from "./plot-series.ts";

test("a name picks its viewer, whatever its case and its folder", () => {
  const kinds = {
    image: ["Plot.PNG", "POSCAR.png"],
    csv: ["data.csv"],
    vasp: ["relax/CONTCAR", "POSCAR-001", "Cu.poscar", "XDATCAR_2"],
    lammps: ["data.cu", "cu.data", "dump.melt"],
    null: ["OUTCAR", "data.txt", "in.lmp", "log.lammps", "POSCAR.gz", "a.csv/notes", "page.html"],
  };
  for (const [kind, names] of Object.entries(kinds))
    for (const name of names) expect(String(kindOf(name)), name).toBe(kind);
});

test("each side of a diff has all its lines in order, also when time runs out", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "c", ""), { maxLength: 30 });
  fc.assert(
    fc.property(lines, lines, fc.constantFrom(-1, 1000), (left, right, timeout) => {
      const { rows } = diffRows(
        left.map((line) => `${line}\n`).join(""),
        right.map((line) => `${line}\r\n`).join(""),
        timeout,
      );
      expect(rows.flatMap((row) => row.left ?? [])).toEqual(left.map((text, n) => ({ text, number: n + 1 })));
      expect(rows.flatMap((row) => row.right?.text ?? [])).toEqual(right);
      const folded = foldRows(rows, new Set());
      expect(
        folded.flatMap((item) => ("from" in item ? rows.slice(item.from, item.from + item.count) : item)),
      ).toEqual(rows);
      expect(folded.filter((item) => "changed" in item && item.changed)).toEqual(
        rows.filter(({ changed }) => changed),
      );
    }),
    { seed: 1 },
  );
});

test("unchanged stretches fold to three lines beside a change, until they are opened", () => {
  const left = Array.from({ length: 40 }, (_, n) => n);
  const { rows } = diffRows(left.join("\n"), left.toSpliced(20, 0, -1).join("\n"));
  const folds = (...opened: number[]) => foldRows(rows, new Set(opened)).filter((item) => "from" in item);
  expect(folds()).toEqual([
    { from: 0, count: 17 },
    { from: 24, count: 17 },
  ]);
  expect(folds(0)).toEqual([{ from: 24, count: 17 }]);
});

test("a plot keeps the chosen columns that a table has, and otherwise picks its own", () => {
  const chosen = (text: string, choices = {}) => chosenColumns(plottable(parseCsv(text).table), 3, choices);
  const ordered = "name,step,e,f\na,0,5,1\nb,1,3,2\nc,2,4,3\n";
  expect(chosen(ordered)).toEqual({ x: "step", ys: ["e"] });
  expect(chosen(ordered, { x: "e", ys: ["gone", "f"] })).toEqual({ x: "e", ys: ["f"] });
  expect(chosen("e,f\n5,1\n3,2\n4,3\n", { x: "step" })).toEqual({ x: ROW, ys: ["e"] });
});

test("a thinned series keeps its spikes, and counts what has no place", () => {
  const column = (value: (row: number) => number) => ({ label: "", numeric: true, value });
  const y = column((row) => ({ 777: 9, 50_001: -9, 5: NaN })[row] ?? 0);
  const { points, leftOut } = seriesOf(
    "y",
    column((row) => row),
    y,
    100_000,
    false,
  );
  expect(points.length).toBeLessThanOrEqual(4000);
  expect(points.filter(([, value]) => value !== 0)).toEqual([
    [777, 9],
    [50_001, -9],
  ]);
  expect(leftOut).toBe(1);
});
