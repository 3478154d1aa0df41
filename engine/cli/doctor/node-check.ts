import { messageOf } from "../../flow/errors.ts";
import { esbuild } from "../../loading/esbuild.ts";
import { MIN_NODE } from "../../system/installation.ts";
import { failed, ok, type Finding } from "./finding.ts";

/** With the two packages that have native code, which a copy from another machine or an old C library breaks. */
export async function checkNode(): Promise<Finding> {
  const version = process.versions.node;
  const node = `Node ${version} at ${process.execPath}`;
  if (version.localeCompare(MIN_NODE, "en", { numeric: true }) < 0)
    return failed(
      `${node} is older than ${MIN_NODE}.`,
      "Load a later one's module, or unpack one from https://nodejs.org/en/download into ~/.local, which needs no root.",
    );
  try {
    await esbuild().transform("const one: number = 1", { loader: "ts" });
    const { DatabaseSync } = await import("@photostructure/sqlite");
    new DatabaseSync(":memory:").close();
  } catch (error) {
    return failed(
      `${node} cannot load esbuild or SQLite: ${messageOf(error).trim().split("\n")[0]}`,
      "Delete node_modules and install again on this machine, with optional dependencies. A copy from another kind of machine does not work.",
    );
  }
  return ok(`${node}, with esbuild and SQLite.`);
}
