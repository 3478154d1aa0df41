// What makes two calls the same to the cache, beside their source files.
import { hash } from "node:crypto";
import type { CodeRef } from "../flow/events.ts";
import type { TaskWork } from "../flow/scheduler/task-work.ts";
import {
  isEncodedObject,
  mapChildren,
  tagged,
  unshare,
  type Encoded,
  type Tagged,
} from "../values/encoded.ts";
import { exactForm } from "../values/hash.ts";
import { CACHE_FORMAT } from "./entries.ts";

export interface CallKey {
  key: string;
  /** Where the task is defined, in words. */
  definition: string;
  /** With futures resolved. */
  args: Encoded;
}

export function keyOf({ request, invocation, scheduler }: TaskWork): CallKey {
  const code = request.code as CodeRef;
  const fill = (node: Encoded): Encoded => {
    const tag = tagged(node);
    return tag?.$ === "future" ? unshare(invocation.arrivals[tag.index] ?? null) : mapChildren(node, fill);
  };
  const args = fill(unshare(request.args));
  const place = scheduler.code.sourceOf(code).replace(/^#/, "").replace("#", "/");
  const definition = `${code.name}${code.ordinal > 0 ? ` (number ${code.ordinal + 1} of that name)` : ""} in ${place}`;
  const head = JSON.stringify([
    CACHE_FORMAT,
    code.runtime,
    definition,
    request.command ?? false,
    request.version ?? null,
  ]);
  return { key: hash("sha256", head + exactForm(args).text).slice(0, 40), definition, args };
}

/** Each node of a value, the value itself first. */
export function* nodesOf(node: Encoded): Generator<Encoded> {
  yield node;
  if (Array.isArray(node) || isEncodedObject(node))
    for (const child of Object.values(node)) yield* nodesOf(child);
}

/** Why a value means something only in its own run, if it does. */
export function whyLocal(value: Encoded): string | undefined {
  for (const node of nodesOf(value)) {
    const tag = tagged(node);
    if (tag?.$ === "custom" && tag.type === "agent") return "an agent's handle";
    if (tag?.$ === "opaque") return "a value that contains itself";
  }
  return undefined;
}

export function pickleOf(tag: Tagged | undefined): Buffer | undefined {
  const bytes = tag?.$ === "python" && tag.type === "pickle" ? tag.bytes : undefined;
  return bytes instanceof Uint8Array ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) : undefined;
}

/** Such a path means nothing to another run, and leads nowhere once this one is deleted. A log may mention one. */
export function namesOwnFolder(value: Encoded, run: string): boolean {
  const folder = new RegExp(`/${run.replaceAll(/\W/g, ".")}(-\\d+)?/`);
  return [...nodesOf(value)].some((node) =>
    typeof node === "string"
      ? !node.includes("\n") && folder.test(node)
      : pickleOf(tagged(node))?.includes(run),
  );
}
