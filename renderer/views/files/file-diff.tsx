import { useMemo, type ReactNode } from "react";
import type { FileInfo } from "../../../engine/host/protocol.ts";
import { onDemand } from "../../kit/on-demand.tsx";
import { Problem } from "../../kit/problem.tsx";
import { formatSize } from "../../widgets/files/file-names.ts";
import { useBytes } from "../../widgets/files/use-file.ts";

const MAX_DIFFED_BYTES = 4e6;

const TextDiff = onDemand(async () => (await import("../../widgets/viewers/text-diff.tsx")).TextDiff);

/** Null if the two can be diffed. */
export function whyNoDiff(...files: [FileInfo, FileInfo]): string | null {
  const [left, right] = files.map(({ path }) => /^files\/([^/]+)\/[^/]+$/.exec(path)?.[1]);
  if (files.some(({ kind, binary }) => kind !== "file" || binary))
    return left && right ? `The two have ${left === right ? "the same" : "different"} bytes.` : "";
  if (files.some(({ missing }) => missing > 0))
    return "This export does not have the whole of both, so there is no diff.";
  if (files.some(({ size }) => size > MAX_DIFFED_BYTES))
    return `Files of over ${formatSize(MAX_DIFFED_BYTES)} are not diffed.`;
  return null;
}

export function FileDiff({
  runs,
  left,
  right,
}: {
  runs: string[];
  left: FileInfo;
  right: FileInfo;
}): ReactNode {
  const [ours, theirs] = [useText(runs[0], left), useText(runs[1], right)];
  if (ours.text === undefined || theirs.text === undefined)
    return <Problem>{ours.error ?? theirs.error}</Problem>;
  return <TextDiff left={ours.text} right={theirs.text} />;
}

function useText(run = "", file: FileInfo): { text: string | undefined; error: string | undefined } {
  const { data, error } = useBytes(run, file);
  const bytes = data?.path === file.path ? data.bytes : undefined;
  return {
    text: useMemo(() => bytes && new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes), [bytes]),
    error,
  };
}
