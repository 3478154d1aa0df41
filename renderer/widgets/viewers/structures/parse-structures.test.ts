import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FormatError } from "../formats/format-error.ts";
import { kindOf } from "../kinds.ts";
import { frameOfAtoms } from "./atoms-value.ts";
import { symbolOfMass } from "./elements.ts";
import { composition } from "./frame.ts";
import { parseStructures } from "./parse-structures.ts";

const fixture = (name: string) => fs.readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");
const parse = (name: string, text = fixture(name)) => parseStructures(Buffer.from(text), kindOf(name) as any);
const species = (name: string, text: string) => parse(name, text).frames[0]!.species;
const BY_ASE: Record<string, { species: string; positions: number[]; cell: number[] }[]> = JSON.parse(
  fixture("expected.json"),
);
const NAMES = Object.keys(BY_ASE);
const near = (numbers: number[]) => numbers.map((number) => expect.closeTo(number, 3));

test.each(NAMES)("%s has the atoms and the cell that ASE reads, however it was saved", (name) => {
  const parsed = parse(name);
  expect(
    parsed.frames.map(({ species, positions, cell }) => ({
      species: species.join(" "),
      positions: positions.flat(),
      cell: cell?.flat() ?? Array(9).fill(0),
    })),
  ).toEqual(
    BY_ASE[name]!.map((frame) => ({ ...frame, positions: near(frame.positions), cell: near(frame.cell) })),
  );
  expect(parse(name, `\uFEFF${fixture(name)}\n \n`.replaceAll("\n", "\r\n"))).toEqual(parsed);
});

test("a LAMMPS box keeps its corner, in a data file and in a dump", () => {
  for (const name of ["data.written", "dump.masses"])
    expect(parse(name).frames[0]!.origin).toEqual(near([-1, -2, 0.5]));
});

test.each(["relax.extxyz", "XDATCAR", "XDATCAR.npt", "dump.masses", "models.pdb"])(
  "%s, cut anywhere in its second frame, gives the first and says so",
  (name) => {
    const text = fixture(name);
    const whole = parse(name).frames;
    let noted = 0;
    for (let end = Math.ceil(text.length * 0.7); end < text.trimEnd().length; end++) {
      const { frames, notes } = parse(name, text.slice(0, end));
      expect(frames, `cut at ${end}`).toEqual(whole.slice(0, frames.length));
      if (frames.length === 1) expect(notes.join(), `cut at ${end}`).toContain("middle of a frame");
      noted += Number(frames.length === 1);
    }
    expect(noted).toBeGreaterThan(10);
  },
);

test("a last line with no line end is whole if it is as long as the one before", () => {
  expect(parse("relax.extxyz", fixture("relax.extxyz").trimEnd())).toEqual(parse("relax.extxyz"));
});

const CIF_CELL = [
  "length_a 4",
  "length_b 4",
  "length_c 4",
  "angle_alpha 90",
  "angle_beta 90",
  "angle_gamma 90",
];
const cif = (extra: string, sites: string) =>
  `data_x\n${CIF_CELL.map((line) => `_cell_${line}\n`).join("")}${extra}\nloop_\n` +
  ["label", "fract_x", "fract_y", "fract_z", "occupancy"].map((tag) => `_atom_site_${tag}\n`).join("") +
  sites;
const data = (atoms: string, masses = "") =>
  `title\n\n2 atoms\n2 atom types\n0 9 xlo xhi\n\n${masses}\nAtoms${atoms}`;

test.each([
  ["a.xyz", "2\n\nH 0 0 0\nH 0 0 nan\n", 'Line 4 should have three coordinates, but has "nan".'],
  ["a.xyz", "3\n\nH 0 0 0\n", "The file ends after line 3, before atom 2 of 3."],
  ["a.xyz", "1\n\nH 0 0 0\nH 0 0 1\n", 'Line 4 should have the number of atoms, but has "H".'],
  ["a.xyz", '1\nLattice="1 2 3"\nH 0 0 0\n', "Line 2 should have 9 numbers for Lattice"],
  ["POSCAR", "t\n1\n1 0 0\n0 1 0\n0 0 1\nCu\n1\n0 0 0\n", "Line 8 should have Direct or Cartesian"],
  ["a.cif", cif("_symmetry_space_group_name_H-M 'F m -3 m'", "Cu 0 0 0 1"), "lists no symmetry operations"],
  ["a.cif", cif("_symmetry_equiv_pos_as_xyz x,y,alert(1)", "Cu 0 0 0 1"), "is not of the form"],
  ["a.cif", cif("", "Cu 0 0 0 1\nCu 0.5 0"), "The last row of the loop at line 9 is not whole."],
  ["a.data", data("\n\n1 1 2 0 0 0\n2 2 1 1 1 1\n"), "fit the styles charge and molecular"],
  ["a.data", data(" # dipole\n\n"), 'but has "dipole"'],
  ["a.data", "\n1 atoms\n1 atom types\n1 0 0 xy xz yz tilt\n", "Line 4 should have a keyword of the box"],
  ["a.lmp", "units metal\nread_data a.data\n", "no LAMMPS data file"],
  ["a.pdb", "HEADER\n", "no ATOM or HETATM"],
])("%s is refused with its cause: %#", (name, text, cause) => {
  expect(() => parse(name, text)).toThrow(cause);
});

test("no element is made up", () => {
  expect(species("a.xyz", "2\nAtoms. Timestep: 0\n1 0 0 0\n2 1 1 1\n")).toEqual(["Type 1", "Type 2"]);
  expect(species("a.xyz", "3\n\n29 0 0 0\nFE2 1 1 1\nbead 2 2 2\n")).toEqual(["Cu", "Fe", "bead"]);
  expect(species("POSCAR", fixture("four.vasp").replace("Ga As", "No title here"))).toEqual([
    "Type 1",
    "Type 2",
  ]);
  const masses = "Masses\n\n1 12.011 # CA\n2 14.027 # CH2\n";
  expect(species("a.data", data("\n\n2 2 -0.5 0 0 0\n1 1 0.5 1 1 1\n", masses))).toEqual(["C", "Type 2"]);
  expect([1, 1.008, 16, 58.71, 58.93, 63.5, 72].map(symbolOfMass).join()).toBe(",H,O,Ni,Co,Cu,");
  const atom = (name: string, residue: string) =>
    `ATOM      1 ${name} ${residue} A   1       0.000   0.000   0.000\n`;
  const names = [atom(" CA ", "ALA"), atom("CA  ", " CA"), atom("HG11", "VAL"), atom("FE  ", "HEM")];
  expect(species("a.pdb", names.join(""))).toEqual(["C", "Ca", "H", "Fe"]);
});

test("a shared site is one atom of its main element, with a note", () => {
  const { frames, notes } = parse("a.cif", cif("", "Ag1 0 0 0 0.3\nAu1 1 0 0 0.7\nO1 0.5 0.5 0.5 1"));
  expect(composition(frames[0]!)).toEqual([
    ["Au", 1],
    ["O", 1],
  ]);
  expect(notes.join()).toContain("partly occupied");
});

test("an Atoms value gives a frame only if all its coordinates are numbers", () => {
  const atoms = {
    numbers: [29],
    positions: [[1, 2, 3]],
    cell: [
      [4, 0, 1],
      [0, 5, 0],
      [0, 0, 0],
    ],
  };
  expect(frameOfAtoms(JSON.stringify(atoms))).toEqual({
    species: ["Cu"],
    positions: atoms.positions,
    cell: atoms.cell,
  });
  expect(frameOfAtoms(JSON.stringify({ ...atoms, positions: [[1, 2, "NaN"]] }))).toBeNull();
});

test("a damaged file gives whole frames or a reason, and never a crash", () => {
  const texts = new Map(NAMES.map((name) => [name, fixture(name)]));
  const scrap = fc.constantFrom(
    "",
    "\n",
    " ",
    "-",
    "0",
    "9999999999",
    "1e308",
    "nan",
    "'",
    '"',
    "#",
    "x",
    "loop_",
    ";",
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(30), scrap), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(fc.constantFrom(...NAMES), edits, (name, edits) => {
      const damaged = edits.reduce(
        (text, [at, length, put]) =>
          text.slice(0, at % text.length) + put + text.slice((at % text.length) + length),
        texts.get(name)!,
      );
      try {
        return parse(name, damaged).frames.every(
          ({ species, positions, cell, origin = [] }) =>
            species.length === positions.length &&
            [positions, cell ?? [], origin].flat(2).every(Number.isFinite),
        );
      } catch (error) {
        return error instanceof FormatError;
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});
