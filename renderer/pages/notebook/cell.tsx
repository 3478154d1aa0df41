import {
  ArrowDown,
  ArrowUp,
  Code,
  History,
  Pencil,
  Play,
  Plus,
  Square,
  Trash2,
  Type,
  type LucideIcon,
} from "lucide-react";
import { memo, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import type { CellView } from "../../../engine/host/protocol.ts";
import { formatDuration } from "../../kit/format.ts";
import { StateLabel } from "../../kit/state-label.tsx";
import { useNow } from "../../kit/use-now.ts";
import { useActions, useCursor, useNotebook } from "./model/cell-actions.ts";
import { CellEditor } from "./cell-editor.tsx";
import { InputPrompt } from "./outputs/input-prompt.tsx";
import { Markdown } from "./outputs/markdown.tsx";
import { Outputs } from "./outputs/outputs.tsx";

const OUTDATED = {
  edited: "Its code has changed since it was run.",
  stale: "A cell that it depends on has changed since it was run.",
  "old run": "A key found a run that other code or settings made. Change the key to start another.",
};

export const Cell = memo(function Cell({ id, position }: { id: string; position: number }): ReactNode {
  const actions = useActions();
  const cell = useNotebook(({ cells }) => cells.get(id));
  const readOnly = useNotebook(({ status }) => Boolean(status?.foreign));
  const selected = useCursor((cursor) => cursor.selected === id);
  const unrendered = useCursor((cursor) => cursor.unrendered.has(id));
  const wanted = useCursor(({ focus }) => focus?.id === id && (readOnly || !focus.edit));
  const removed = useNotebook(({ removedElsewhere }) => removedElsewhere === id);
  const [hovered, setHovered] = useState(false);
  const box = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (!wanted) return;
    box.current?.focus({ preventScroll: true });
    box.current
      ?.querySelector(".cell-input")
      ?.scrollIntoView({ block: actions.cursor.getState().focus?.top ? "start" : "nearest" });
    actions.cursor.setState({ focus: null });
  }, [wanted, actions]);
  if (!cell) return null;

  const { kind, source, outputs } = cell;
  const rendered = kind === "markdown" && !unrendered;
  const handy = (hovered || selected) && !readOnly;
  return (
    <article
      ref={box}
      className="cell"
      aria-label={`Cell ${position + 1}`}
      aria-current={selected}
      aria-busy={cell.state !== "idle"}
      data-kind={kind}
      data-outdated={cell.outdated}
      tabIndex={selected ? 0 : -1}
      onFocus={() => actions.cursor.setState({ selected: id })}
      onBlur={() => setTimeout(() => actions.client.refresh())}
      onPointerEnter={() => setHovered(true)}
      onPointerLeave={() => setHovered(false)}
    >
      <div className="cell-gutter">{kind === "code" && <RunButton cell={cell} offered={handy} />}</div>
      <div className="cell-body">
        {removed && (
          <p className="cell-note warn" role="status">
            This cell was deleted elsewhere. Typing brings it back.
          </p>
        )}
        {kind === "raw" && cell.laterType && (
          <p className="cell-note muted">
            Flowscope does not know cells of the kind “{cell.laterType}”. This one is kept as it is.
          </p>
        )}
        <div className="cell-input" onDoubleClick={rendered ? () => actions.focus(id, "end") : undefined}>
          {!rendered ? (
            <CellEditor {...{ id, kind, source, readOnly }} label={`Source of cell ${position + 1}`} />
          ) : source.trim() === "" ? (
            <p className="cell-blank muted">Empty text. Double-click to write.</p>
          ) : (
            <Markdown text={source} attachments={cell.attachments} />
          )}
          {kind === "code" && <Progress cell={cell} />}
        </div>
        {kind === "code" && outputs.length > 0 && <Outputs outputs={outputs} />}
        {cell.prompt && <InputPrompt prompt={cell.prompt} />}
      </div>
      {handy && <Tools cell={cell} rendered={rendered} />}
      {hovered && !readOnly && <AddCell at={position + 1} />}
    </article>
  );
});

function RunButton({ cell, offered }: { cell: CellView; offered: boolean }): ReactNode {
  const actions = useActions();
  const count = <span className="cell-count">[{cell.state === "queued" ? "*" : (cell.count ?? " ")}]</span>;
  if (cell.state === "running") {
    return (
      <Tool
        icon={Square}
        label="Interrupt this cell"
        onClick={() => actions.client.act({ t: "interrupt" })}
      />
    );
  }
  return offered ? <Tool icon={Play} label="Run this cell" onClick={() => actions.run([cell.id])} /> : count;
}

function Progress({ cell: { state, outdated, started, finished, outputs } }: { cell: CellView }): ReactNode {
  const now = useNow(state === "running");
  const time = started === null ? null : formatDuration(Math.max(0, (finished ?? now) - started));
  const failed = outputs.some(({ output_type }) => output_type === "error");
  return (
    <p className="cell-progress">
      {state === "queued" ? (
        <StateLabel state="pending">queued</StateLabel>
      ) : state === "running" ? (
        <StateLabel state="running">{time}</StateLabel>
      ) : outdated ? (
        <span className="state warn" title={OUTDATED[outdated]}>
          <History /> {outdated}
        </span>
      ) : (
        time && <StateLabel state={failed ? "failed" : "done"}>{time}</StateLabel>
      )}
    </p>
  );
}

function Tools({ cell, rendered }: { cell: CellView; rendered: boolean }): ReactNode {
  const actions = useActions();
  return (
    <div className="cell-tools">
      {rendered && (
        <Tool
          icon={Pencil}
          label="Edit the text"
          keys="Enter"
          onClick={() => actions.focus(cell.id, "end")}
        />
      )}
      {cell.kind === "code" ? (
        <Tool
          icon={Type}
          label="Make it Markdown"
          keys="M"
          onClick={() => actions.retype("markdown", cell)}
        />
      ) : (
        <Tool icon={Code} label="Make it code" keys="Y" onClick={() => actions.retype("code", cell)} />
      )}
      <Tool icon={ArrowUp} label="Move up" onClick={() => actions.move(-1, cell)} />
      <Tool icon={ArrowDown} label="Move down" onClick={() => actions.move(1, cell)} />
      <Tool icon={Trash2} label="Delete this cell" keys="D D" onClick={() => actions.remove(cell)} />
    </div>
  );
}

function Tool(props: { icon: LucideIcon; label: string; keys?: string; onClick: () => void }): ReactNode {
  const { icon: Icon, label, keys, onClick } = props;
  return (
    <button
      className="icon-button"
      aria-label={label}
      title={keys ? `${label} (${keys})` : label}
      onClick={onClick}
    >
      <Icon />
    </button>
  );
}

export function AddCell({ at }: { at: number }): ReactNode {
  const actions = useActions();
  return (
    <div className="add-cell">
      <button className="chip" onClick={() => actions.insert(at, "code", "start")}>
        <Plus /> Code
      </button>
      <button className="chip" onClick={() => actions.insert(at, "markdown", "start")}>
        <Plus /> Text
      </button>
    </div>
  );
}
