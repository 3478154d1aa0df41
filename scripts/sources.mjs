import fs from "node:fs";
import path from "node:path";
import { root } from "./steps.mjs";

/** The product's source files, without tests and their fixtures. Paths are from the root, with slashes. */
export function sourceFiles() {
  return ["engine", "renderer", "electron"]
    .flatMap((top) =>
      fs.readdirSync(path.join(root, top), { recursive: true }).map((file) => `${top}/${file}`),
    )
    .map((file) => file.replaceAll(path.sep, "/"))
    .filter((file) => /\.tsx?$/.test(file) && !/\.test\.|\/fixtures\//.test(file))
    .map((file) => ({ file, text: fs.readFileSync(path.join(root, file), "utf8") }));
}
