// Slurm, LAMMPS and OpenSSH for the tests. It must run before anything is installed.
import fs from "node:fs";
import { aptInstall, findProgram } from "./system-programs.mjs";

const SLURM = ["slurmctld", "slurmd", "slurm-client", "munge", "iproute2"];
const LAMMPS = ["lammps", "lammps-data"];
const SSH = ["openssh-server", "openssh-client"];

const has = (program) => findProgram(program) !== undefined;
const advice = (packages) => `On Debian: apt-get install --no-install-recommends ${packages.join(" ")}`;

/** Why the tests cannot start a Slurm here, if they cannot. */
export function missingForSlurm() {
  if (!["slurmctld", "slurmd", "sbatch", "munged", "ss"].every(has))
    return `Slurm is not installed. ${advice(SLURM)}`;
  return process.getuid?.() === 0 ? undefined : "only root can start the tests' Slurm.";
}

export function missingForLammps() {
  return has("lmp") ? undefined : `LAMMPS is not installed. ${advice(LAMMPS)}`;
}

export function missingForSsh() {
  if (fs.existsSync("/usr/sbin/sshd") && ["ssh", "ssh-keygen"].every(has)) return undefined;
  return `OpenSSH's server or client is not installed. ${advice(SSH)}`;
}

/** For CI. On a desk it would leave daemons behind that nobody asked for. */
export function installClusterTools() {
  const packages = [missingForSlurm() && SLURM, missingForLammps() && LAMMPS, missingForSsh() && SSH].flatMap(
    (names) => names ?? [],
  );
  if (packages.length === 0) return;
  aptInstall(packages);
  const missing = missingForSlurm() ?? missingForLammps() ?? missingForSsh();
  if (missing) throw new Error(`The tests on Slurm, LAMMPS and SSH cannot run: ${missing}`);
}
