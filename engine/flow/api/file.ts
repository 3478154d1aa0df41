import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { FileValue } from "../../values/file.ts";
import { asyncContext } from "../async-context.ts";

/** A file or a folder as a value. Inside a run its content is fixed here; elsewhere, when a run first takes it. */
export function file(location: string | URL): FileValue {
  const absolute = path.resolve(location instanceof URL ? fileURLToPath(location) : location);
  const found = fs.statSync(absolute, { throwIfNoEntry: false });
  if (!found?.isFile() && !found?.isDirectory()) {
    throw new Error(
      `There is no file at ${absolute}. For one beside your code, use file(new URL("./name", import.meta.url)).`,
    );
  }
  const value = new FileValue(absolute);
  const ambient = asyncContext.getStore();
  if (ambient) value.keep(ambient.scope.run.dir);
  return value;
}
