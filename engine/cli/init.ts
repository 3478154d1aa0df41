import fs from "node:fs";
import path from "node:path";
import { InputError } from "../system/input-error.ts";
import { packageRoot } from "../system/installation.ts";
import { say } from "./terminal.ts";

/** For the user's editor alone: Flowscope compiles campaigns without it. */
const TSCONFIG = {
  compilerOptions: {
    target: "es2023",
    module: "preserve",
    types: ["node"],
    strict: true,
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    noEmit: true,
  },
};

/** Overwrites nothing. */
export function init(folder: string, name: "campaign.ts" | "campaign.py"): void {
  if (fs.statSync(folder, { throwIfNoEntry: false })?.isFile())
    throw new InputError(`${folder} is a file. Name a folder for the workspace.`);
  const campaign = path.join(folder, name);
  if (fs.existsSync(campaign))
    throw new InputError(`${campaign} is already there, and was left as it is. Name another folder.`);
  fs.mkdirSync(folder, { recursive: true });
  fs.copyFileSync(path.join(packageRoot, "examples", "starter", name), campaign);
  const tsconfig = path.join(folder, "tsconfig.json");
  if (name === "campaign.ts" && !fs.existsSync(tsconfig))
    fs.writeFileSync(tsconfig, `${JSON.stringify(TSCONFIG, null, 2)}\n`);
  say(`Wrote ${campaign}. In that folder:\n  npx flowscope run ${name}\n  npx flowscope open`);
}
