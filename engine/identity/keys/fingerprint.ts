// A call's key says where to look for it in the record. Its fingerprint says whether what is there still fits.
import type { Fingerprint, Version } from "../../flow/call.ts";
import { isEncodedObject, isSimple, mapChildren, tagged, type Encoded } from "../../values/encoded.ts";
import { canonical, digest, exactForm } from "../../values/hash.ts";

/** The key of the run's own code. A script that enters its flow again counts on from there. */
export const rootKey = (entry = 0): string => `run ${entry}`;

/** Format 1 fixed these texts: with any other, a resume would find nothing. */
export function labelOf(kind: string, name: string, detail: Version = "", args = ""): string {
  return `${kind} ${kind === "block" || kind === "cycle" ? name : JSON.stringify([name, detail]) + args}`;
}

/** A key is its stem and, from the second call on, `#` and the number of calls before it. */
export function stemOf(ownerKey: string, path: string | undefined, label: string): string {
  return digest(`${ownerKey}\n${path ?? ""}\n${label}`);
}

export function splitKey(key: string): [stem: string, ordinal: number] {
  const mark = key.indexOf("#");
  return mark === -1 ? [key, 0] : [key.slice(0, mark), Number(key.slice(mark + 1))];
}

/** For a task or an action. Nothing when the key says all, as it does for most. */
export function taskFingerprint(args: Encoded): Fingerprint | undefined {
  if (isSimple(args)) return undefined;
  const { text, reordered, withClasses } = exactForm(args);
  if (!reordered && !withClasses) return undefined;
  const classes = withClasses ? digest(exactForm(args, { sortKeys: true }).text) : undefined;
  return { args: digest(text), classes };
}

/** For a block or an agent. `futures` are the keys of the work that the arguments wait for. */
export function ownerFingerprint(args: Encoded, version?: Version, futures?: string[]): Fingerprint {
  return { args: digest(exactForm(args, { futures }).text), version };
}

/** `config` is absent for a cycle of format 1, which did not record it. */
export function cycleFingerprint(
  input: Encoded,
  version?: Version,
  config?: [path: string, value: Encoded][],
): Fingerprint {
  const digestOf = (value: Encoded): string => digest(exactForm(withoutMessageIds(value)).text);
  const digests = config?.map(([path, value]) => [path, digestOf(value)] as const);
  return { args: digestOf(input), version, config: digests && Object.fromEntries(digests) };
}

/** Equal for calls that fit each other. */
export function fingerprintText(print: Fingerprint | undefined): string {
  return print
    ? `${print.args}${canonical([print.version ?? null, print.config ?? {}])}${afterText(print)}`
    : "";
}

/** Equal for cycles that start from the same state of a thread. */
export function afterText(print: Fingerprint | undefined): string {
  return print?.after ? `${print.after.uid}#${print.after.execution}` : "";
}

/** The paths in a cycle's `context` and `configurable` that differ. */
export function configDifferences(recorded?: Fingerprint, asked?: Fingerprint): string[] {
  const [before, after] = [recorded?.config, asked?.config];
  if (!before || !after) return [];
  return Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
}

/** LangGraph makes up an id for each message that has none, and writes it into the caller's own object. */
export function withoutMessageIds(node: Encoded): Encoded {
  if (!isEncodedObject(node)) return mapChildren(node, withoutMessageIds);
  const tag = tagged(node);
  if (tag?.$ === "custom" && tag.type === "message") return { ...tag, data: withoutId(tag.data) };
  return mapChildren("role" in node && "content" in node ? withoutId(node) : node, withoutMessageIds);
}

function withoutId(message: Encoded): Encoded {
  const { id: _id, ...rest } = message as Record<string, Encoded>;
  return rest;
}
