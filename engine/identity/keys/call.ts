import type { Request } from "../../flow/scope.ts";
import type { Encoded } from "../../values/encoded.ts";
import { canonical } from "../../values/hash.ts";
import { cycleFingerprint, labelOf, ownerFingerprint, taskFingerprint } from "./fingerprint.ts";
import type { Call, Dependency, Fingerprint, Version } from "../../flow/call.ts";

export function callOf(request: Request, dependencies: readonly Dependency[]): Call {
  const { kind, name, args } = request;
  const futures = dependencies.map(({ key }) => key);
  if (kind === "service") {
    const fingerprint = ownerFingerprint(args, request.version, futures);
    return { kind, name, label: labelOf(kind, name), fingerprint, args, dependencies };
  }
  const version = kind === "task" ? request.version : undefined;
  const service = kind === "action" ? request.service : undefined;
  const label = labelOf(kind, name, service ?? version, canonical(args, futures));
  return { kind, name, label, fingerprint: taskFingerprint(args), args, version, service, dependencies };
}

export function blockCall(name: string, args: Encoded): Call {
  const fingerprint = ownerFingerprint(args);
  return { kind: "block", name, label: labelOf("block", name), fingerprint, args, dependencies: [] };
}

export function cycleCall(
  name: string,
  input: Encoded,
  config: [path: string, value: Encoded][],
  version: Version,
  after?: Fingerprint["after"],
): Call {
  const fingerprint = { ...cycleFingerprint(input, version, config), ...(after && { after }) };
  return { kind: "cycle", name, label: labelOf("cycle", name), fingerprint, args: input, dependencies: [] };
}
