// The tabs beside or below every view: the selection, the state, the result and so on. Only the current tab asks
// the host. Until the user picks one, it is the tab that matters most in this run.
import "./details.css";
import { Fragment, type ReactNode } from "react";
import { DecisionsPane } from "../decisions/decisions-pane.tsx";
import { Empty } from "../../kit/empty.tsx";
import { FaultBoundary } from "../../kit/problem.tsx";
import { Tabs } from "../../kit/tabs.tsx";
import type { Column } from "../../model/column.ts";
import { isUid, SpanDetails } from "../spans/span-details.tsx";
import { AgentsPane } from "../state/agents-pane.tsx";
import { StatePane } from "../state/state-pane.tsx";
import { changeView, useView } from "../../model/view-store.ts";
import type { Tab } from "../../model/view.ts";
import { Outcome } from "./outcome.tsx";
import { Output } from "./output.tsx";
import { RunSettings } from "./run-settings.tsx";
import { WorkDetails } from "./work-details.tsx";

export function Details({ column }: { column: Column }): ReactNode {
  const { run, present, live, selected } = column;
  const { runs, tab, node, from, work, at } = useView();
  const graphed = present.graphs.length > 0;
  const decides = run.status !== "failed" && (run.decisions > 0 || (graphed && (live || runs.length > 1)));
  const usual = graphed && (run.pause || at !== null) ? "state" : decides ? "decisions" : "outcome";
  const tabs: { id: Tab; label: string; count?: number }[] = [
    { id: "decisions", label: "Decisions", count: run.decisions },
    { id: "selection", label: "Selection" },
    ...(graphed ? [{ id: "state" as const, label: "State" }] : []),
    ...(present.agents > 0 ? [{ id: "agents" as const, label: "Agents", count: run.agents }] : []),
    { id: "outcome", label: run.status === "failed" ? "Error" : "Result" },
    { id: "output", label: "Output" },
    { id: "settings", label: "Settings" },
  ];
  const current = tabs.find(({ id }) => id === tab)?.id ?? usual;
  const panes: Record<Tab, ReactNode> = {
    state: <StatePane column={column} />,
    agents: <AgentsPane column={column} />,
    decisions: <DecisionsPane key={`${node} ${from}`} column={column} filter={{ node, from }} />,
    selection: selected ? (
      <Fragment key={selected}>
        {isUid(selected) && <WorkDetails column={column} uid={selected} />}
        <SpanDetails column={column} id={selected} />
      </Fragment>
    ) : work.some(Boolean) ? (
      <Empty title="No counterpart">This run has no work with the same owner, name and arguments.</Empty>
    ) : (
      <Empty title="Nothing is selected">
        Select a task to see its arguments, attempts, output and result.
      </Empty>
    ),
    outcome: <Outcome column={column} />,
    output: (
      <div className="detail">
        <Output {...{ run: run.id, live }} uid={null} execution={0}>
          <Empty title="The campaign’s own code has printed nothing">
            What a task prints is shown when you select it.
          </Empty>
        </Output>
      </div>
    ),
    settings: <RunSettings run={run} />,
  };
  return (
    <Tabs<Tab>
      tabs={tabs}
      className="detail-tabs"
      current={current}
      onChange={(next) => changeView({ tab: next })}
    >
      <FaultBoundary>{panes[current]}</FaultBoundary>
    </Tabs>
  );
}
