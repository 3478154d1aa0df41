import { z } from "zod";

const angstroms = z.number().min(2).max(8);

export const Settings = z
  .object({
    backend: z.enum(["local", "slurm"]).default("local").describe("Where LAMMPS runs"),
    lower: angstroms.default(3.3).describe("The smallest lattice constant to try, in Å"),
    upper: angstroms.default(4).describe("The largest lattice constant to try, in Å"),
    tolerance: z.number().min(1e-5).default(0.001).describe("Stop when the minimum is known to this, in Å"),
    points: z.number().int().min(3).max(100).default(5).describe("Simulations per cycle"),
    maxCycles: z.number().int().positive().default(12).describe("Give up after this many cycles"),
    lmp: z.string().default("lmp").describe("The LAMMPS executable"),
    potential: z
      .string()
      .default("/usr/share/lammps/potentials/Cu_u3.eam")
      .describe("A potential file for pair_style eam"),
    partition: z.string().optional().describe("The Slurm partition"),
    account: z.string().optional().describe("The Slurm account"),
  })
  .refine(({ lower, upper }) => lower < upper, "--upper must be above --lower");

export type Settings = z.output<typeof Settings>;
