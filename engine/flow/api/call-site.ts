/**
 * The only code that inspects a stack. A JavaScript function does not know its module, so a definition asks here,
 * once, as it is made. From then on it is known by an explicit `CodeRef`, which is all that crosses to a worker.
 */
import { pathToFileURL } from "node:url";

/** The URL of the module whose top level is running `below`'s caller, directly or through functions. */
export function topLevelModule(below: (...args: never[]) => unknown): string | undefined {
  // An async frame is a module that awaits this call: by then it is no longer being loaded in one go.
  const site = callSites(below).find(
    (frame) =>
      !frame.isAsync() &&
      frame.getFunctionName() === null &&
      (frame.getEnclosingLineNumber() ?? 1) <= 1 &&
      (frame.getEnclosingColumnNumber() ?? 1) <= 1,
  );
  return urlOf(site);
}

/** The URL of the module that holds the class being constructed, when called from its base's constructor. */
export function constructingModule(): string | undefined {
  const sites = callSites(constructingModule);
  return urlOf(sites[sites.findIndex((site) => !site.isConstructor()) - 1]);
}

/** The URL of the module that called `below`. */
export function callingModule(below: (...args: never[]) => unknown): string | undefined {
  return urlOf(callSites(below)[0]);
}

/** The stack above `below` as text, with source maps applied. */
export function stackAbove(below: (...args: never[]) => unknown): string {
  const holder = { stack: "" };
  Error.captureStackTrace(holder, below);
  return holder.stack.split("\n", 4).slice(1).join("\n");
}

function urlOf(site: NodeJS.CallSite | undefined): string | undefined {
  const file = site?.getFileName();
  if (!file || file.startsWith("node:")) return undefined;
  return file.startsWith("file:") ? file : pathToFileURL(file).href;
}

function callSites(below: (...args: never[]) => unknown): NodeJS.CallSite[] {
  // oxlint-disable-next-line typescript/unbound-method -- only put back, never called
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_error, sites) => sites;
  Error.stackTraceLimit = 30;
  try {
    const holder = { stack: [] as NodeJS.CallSite[] };
    Error.captureStackTrace(holder, below);
    return holder.stack;
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}
