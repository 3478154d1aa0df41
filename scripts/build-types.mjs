// The declarations of the public API, and of nothing that they do not name.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { root } from "./steps.mjs";

const RELATIVE_IMPORT = /(?<=(?:from |import\(?) ?")\.[^"]+(?=\.ts")/g;

export async function buildTypes() {
  const tsc = ["node_modules/typescript-native/bin/tsc", "--project", "tsconfig.types.json"];
  const [code] = await once(spawn(process.execPath, tsc, { cwd: root, stdio: "inherit" }), "exit");
  if (code !== 0) throw new Error("The type declarations could not be built.");

  const { exports } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
  const needed = new Set(
    Object.values(exports).flatMap(({ types }) => (types ? path.join(root, types) : [])),
  );
  for (const file of needed)
    for (const name of fs.readFileSync(file, "utf8").match(RELATIVE_IMPORT) ?? [])
      needed.add(path.join(path.dirname(file), `${name}.d.ts`));
  for (const entry of fs.readdirSync(path.join(root, "dist/types"), {
    recursive: true,
    withFileTypes: true,
  })) {
    const file = path.join(entry.parentPath, entry.name);
    if (entry.isFile() && !needed.has(file)) fs.rmSync(file);
  }
}
