// What to tell a user whose far machine cannot serve. No fix needs root.
import { MIN_NODE, packageVersion } from "../../system/installation.ts";
import { LINK_VERSION, type Greeting } from "./wire.ts";

export interface Target {
  /** As ssh takes it: an alias, `user@name` or an `ssh://` address. */
  destination: string;
  /** A path on that machine, from the user's home there. */
  workspace: string;
}

const PROCESSORS: Record<string, string> = { x86_64: "x64", aarch64: "arm64" };

/** Undefined for a greeting after which the link can go on. */
export function refusalOf(greeting: Greeting, { destination, workspace }: Target): string | undefined {
  switch (greeting.kind) {
    case "ready":
      if (greeting.link === LINK_VERSION) return undefined;
      return `Flowscope ${greeting.version} on ${destination} does not fit ${packageVersion()} on this machine.\n${installFlowscope()}`;
    case "refused":
      return `Flowscope could not start on ${destination}: ${greeting.reason}`;
    case "no-workspace":
      return `${workspace} is not a folder that you can enter on ${destination}. Name one that exists there. A relative path starts from your home.`;
    case "no-node": {
      const lack = greeting.node ? `has Node ${greeting.node}` : "has no Node in your login shell's PATH";
      return `${destination} ${lack}, and Flowscope needs ${MIN_NODE} or later.\n${installNode(greeting.system)}`;
    }
    case "no-flowscope":
      return `Flowscope is not installed on ${destination}, in ${workspace} or in PATH.\n${installFlowscope()}`;
    default:
      return `The Flowscope on ${destination} does not fit this one: it cannot serve --ssh.\n${installFlowscope()}`;
  }
}

export function installFlowscope(): string {
  return [
    "To install this machine's version there, without root, copy over the file that `npm pack` makes of it. Then run there:",
    `  npm install ~/flowscope-${packageVersion()}.tgz                              # in the workspace, or`,
    `  npm install --global --prefix ~/.local ~/flowscope-${packageVersion()}.tgz   # for every workspace`,
  ].join("\n");
}

function installNode(system: string): string {
  const [kernel = "", processor = ""] = system.toLowerCase().split(" ");
  const build = `node-${process.version}-${kernel}-${PROCESSORS[processor] ?? processor}`;
  return [
    "If the site has a module for it, load that in your login shell's profile. Otherwise run there, without root:",
    "  mkdir -p ~/.local",
    `  curl -fL https://nodejs.org/dist/${process.version}/${build}.tar.gz | tar -xz -C ~/.local --strip-components=1`,
    "and add ~/.local/bin to PATH.",
  ].join("\n");
}
