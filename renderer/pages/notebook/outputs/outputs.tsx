// Draws a cell's outputs, each in the richest form that it has. A notebook may be a stranger's, so its markup is
// sanitised, and no script of its own is run.
import "./outputs.css";
import { memo, type ReactNode } from "react";
import type {
  CellOutput,
  ErrorPlace,
  MimeBundle,
  RunsData,
  TableData,
  TreeData,
} from "../../../../engine/host/protocol.ts";
import { FaultBoundary } from "../../../kit/problem.tsx";
import { openSource } from "../../../model/open-file.ts";
import { terminalText } from "../../../kit/terminal-text.ts";
import { useFollowedEnd } from "../../../kit/use-followed-end.ts";
import { ObjectTree } from "../../../widgets/tree/object-tree.tsx";
import { useActions } from "../model/cell-actions.ts";
import { ColouredText } from "./coloured-text.tsx";
import { Markdown } from "./markdown.tsx";
import { Markup } from "./markup.tsx";
import { OutputTable } from "./output-table.tsx";
import { RunOutput } from "./run-output.tsx";
import { imageUrl } from "../../../widgets/markdown/sanitize.ts";

type Metadata = Record<string, unknown>;
type Draw = (content: never, text: string, type: string, metadata: Metadata) => ReactNode;

const picture: Draw = (content: string, text, type, metadata) => {
  // A figure that is drawn for a dense screen says how wide it is meant to be.
  const { width } = (metadata[type] ?? {}) as { width?: unknown };
  return (
    <img
      className="output-image"
      src={imageUrl(type, content)}
      alt={text}
      width={Number(width) || undefined}
    />
  );
};

/** The first that an output has is the one shown. Scripts are never among them. */
const FORMS: Record<string, Draw> = {
  "application/vnd.flowscope.runs+json": (runs: RunsData, text) => (
    <RunOutput key={String(runs.ids)} runs={runs} text={text} />
  ),
  "application/vnd.flowscope.table+json": (table: TableData) => <OutputTable table={table} />,
  "application/vnd.flowscope.tree+json": (tree: TreeData) => <ObjectTree tree={tree} />,
  // Our charts take the theme's colours. Any other SVG is only a picture.
  "image/svg+xml": (svg: string, ...rest) =>
    /^<svg [^>]*class="flowscope-chart"/.test(svg) ? <Markup markup={svg} /> : picture(svg as never, ...rest),
  "image/png": picture,
  "image/jpeg": picture,
  "image/gif": picture,
  "image/webp": picture,
  "text/html": (markup: string) => <Markup markup={markup} />,
  "text/markdown": (text: string) => <Markdown text={text} />,
  "text/latex": (text: string) => <Markdown text={text} />,
  "application/json": (json: unknown) => <Text text={JSON.stringify(json, null, 2)} />,
  "text/plain": (text: string) => <Text text={text} />,
};

export const Outputs = memo(function Outputs({ outputs }: { outputs: CellOutput[] }): ReactNode {
  return (
    <div className="cell-outputs" role="group" aria-label="Output">
      {outputs.map((output, position) => (
        <FaultBoundary key={`${position} ${output.output_type}`}>
          <Output output={output} />
        </FaultBoundary>
      ))}
    </div>
  );
});

const Output = memo(function Output({ output }: { output: CellOutput }): ReactNode {
  if (output.output_type === "stream") return <Text text={output.text} stream={output.name} />;
  if (output.output_type === "error") return <Failure error={output} />;
  return rich(output.data, output.metadata);
});

function rich(data: MimeBundle, metadata: Metadata): ReactNode {
  const [type, draw] = Object.entries(FORMS).find(([name]) => name in data) ?? [];
  if (type && draw)
    return draw(data[type] as never, (data["text/plain"] as string | undefined) ?? "", type, metadata);
  return (
    <p className="output-note">An output of type {Object.keys(data).join(", ")} cannot be shown here.</p>
  );
}

function Text({ text, stream }: { text: string; stream?: string }): ReactNode {
  const shown = terminalText(text);
  const long = shown.length > 2000 || shown.split("\n", 21).length > 20;
  // Short text does not scroll, and measuring it would lay the page out for each output.
  const followed = useFollowedEnd(long ? text : "", stream !== undefined);
  return (
    <pre
      {...followed}
      className={long ? "output-text scroll" : "output-text"}
      data-stream={stream}
      tabIndex={long ? 0 : undefined}
    >
      <ColouredText text={text} />
    </pre>
  );
}

function Failure({ error }: { error: Extract<CellOutput, { output_type: "error" }> }): ReactNode {
  const actions = useActions();
  const { ename, evalue, traceback, places } = error;
  const visit = ({ cell, file = "", line }: ErrorPlace): void =>
    cell ? actions.focus(cell, { line }) : openSource(file, line);
  // The heading has the name and the message already, and IPython opens with a rule and the name.
  const heading = terminalText(`${ename}: ${evalue}`).trim();
  const trace = traceback
    .filter((entry, position) => {
      const text = terminalText(entry).trim();
      return text !== heading && !(position < 2 && /^-{20,}$|^\w+ +Traceback \(.*\)$/.test(text));
    })
    .join("\n")
    .replace(`${ename}: ${evalue}\n`, "")
    .trimEnd();
  return (
    <div className="output-error">
      <pre>
        <strong className="bad">{ename}</strong>
        {evalue && `: ${terminalText(evalue)}`}
      </pre>
      {places?.map((place) => (
        <button key={place.label} className="link" onClick={() => visit(place)}>
          at {place.label}
        </button>
      ))}
      {!places && trace && (
        <pre className="muted">
          <ColouredText text={trace} />
        </pre>
      )}
    </div>
  );
}
