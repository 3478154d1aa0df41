import type { ReactNode } from "react";
import { ObjectTree } from "../tree/object-tree.tsx";
import { parseJson, type ParsedJson } from "./formats/json.ts";
import { textOf } from "./formats/text.ts";
import { Notes } from "./notes.tsx";
import { useParsed } from "./use-parsed.ts";
import type { ViewerProps } from "./viewer.ts";

const parse = (bytes: Uint8Array, name: string): ParsedJson =>
  parseJson(textOf(bytes), !/\.json$/i.test(name));

export function JsonViewer(props: ViewerProps): ReactNode {
  const parsed = useParsed(parse, props);
  if (typeof parsed === "string") return props.fallback(parsed);
  return (
    <div className="fill">
      <Notes notes={parsed.notes} />
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so keys must reach it */}
      <div className="viewer-tree scroll" tabIndex={0}>
        <ObjectTree tree={parsed.tree} open />
      </div>
    </div>
  );
}
