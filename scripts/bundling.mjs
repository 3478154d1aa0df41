// What the builds for Node share. A package under `dependencies` is installed with Flowscope, and any other is bundled.
import fs from "node:fs";
import path from "node:path";
import { root } from "./steps.mjs";

const { dependencies } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
const PACKAGE_NAME = /^(@[^/]+\/)?[^/]+/;
const PACKAGE_FOLDER = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/;

export const FOR_NODE = {
  cwd: root,
  platform: "node",
  // Their ES modules, where Node would take CommonJS, so that what is unused is dropped.
  resolve: { conditionNames: ["module", "import", "default"], mainFields: ["module", "main"] },
};

export function isInstalled(specifier) {
  return Object.hasOwn(dependencies, PACKAGE_NAME.exec(specifier)?.[0] ?? "");
}

/** The licences of the packages in a build, which ask to go with each copy. */
export function writeLicences({ output }, file) {
  const modules = output.flatMap((chunk) => chunk.moduleIds ?? []);
  const folders = new Set(modules.flatMap((id) => PACKAGE_FOLDER.exec(id)?.[0] ?? []));
  const notices = [...folders].map((folder) => {
    const read = (name) => fs.readFileSync(path.join(folder, name), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const texts = fs.readdirSync(folder).filter((one) => /^(licen[cs]e|notice)/i.test(one));
    return [`# ${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
  });
  fs.writeFileSync(file, notices.join("\n\n"));
}
