// `flowscope doctor`. Each check tries the real thing, leaves nothing behind, and names a fix for what fails.
// Nothing is fetched, and Slurm is contacted only when that is asked for.
import { checkDesktop } from "./doctor/desktop-check.ts";
import { checkIndexFolder, checkWorkspace } from "./doctor/file-checks.ts";
import type { Finding } from "./doctor/finding.ts";
import { checkNode } from "./doctor/node-check.ts";
import { checkPython } from "./doctor/python-check.ts";
import type { SlurmFlags } from "./doctor/slurm-check.ts";
import { stoppable } from "./stoppable.ts";
import { EXIT, print, printJson, say } from "./terminal.ts";

export interface DoctorFlags extends SlurmFlags {
  python?: string;
  slurm?: boolean;
  json?: boolean;
}

const VERDICT_WIDTH = 9;
const NAME_WIDTH = 11;

export async function doctor(workspace: string, flags: DoctorFlags): Promise<void> {
  const checks: Record<string, () => Finding | Promise<Finding>> = {
    node: checkNode,
    python: () => checkPython(workspace, flags.python),
    desktop: checkDesktop,
    workspace: () => checkWorkspace(workspace),
    index: () => checkIndexFolder(workspace),
  };
  if (flags.slurm)
    checks.slurm = async () => {
      const { checkSlurm } = await import("./doctor/slurm-check.ts");
      say(`Trying one job of one CPU, for at most ${flags.wait} s…`);
      return stoppable((signal) => checkSlurm(workspace, flags, signal));
    };

  const findings: (Finding & { check: string })[] = [];
  for (const [check, carryOut] of Object.entries(checks)) {
    const finding = await carryOut();
    findings.push({ check, ...finding });
    if (!flags.json) print(findingText(check, finding));
  }
  if (flags.json) printJson(findings);
  else if (!flags.slurm) print("\nSlurm was not contacted. With --slurm, one tiny job is submitted.");
  if (findings.some(({ verdict }) => verdict === "failed")) process.exitCode = EXIT.failure;
}

function findingText(check: string, { verdict, detail, fix }: Finding): string {
  const text = fix === null ? detail : `${detail}\nFix: ${fix}`;
  const indent = " ".repeat(VERDICT_WIDTH + NAME_WIDTH);
  return verdict.padEnd(VERDICT_WIDTH) + check.padEnd(NAME_WIDTH) + text.replaceAll("\n", `\n${indent}`);
}
