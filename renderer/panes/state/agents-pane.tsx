import { useState, type ReactNode } from "react";
import type { ActionEntry, AgentEntry } from "../../../engine/host/protocol.ts";
import { Field, WorkLink } from "../../widgets/field.tsx";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel, StateIcon } from "../../kit/state-label.tsx";
import { PAGE_ROWS, usePaging, WindowedList } from "../../kit/windowed-list.tsx";
import type { Column } from "../../model/column.ts";
import { ValueTree } from "../../widgets/values/value-tree.tsx";
import { Changes } from "./changes.tsx";

export function AgentsPane({ column }: { column: Column }): ReactNode {
  const { data: agents, error } = useQuery("agents", [column.momentId]);
  const [chosen, setChosen] = useState("");
  if (!agents) return <Problem>{error}</Problem>;
  const agent = agents.find(({ uid }) => uid === chosen) ?? agents[0];
  if (!agent) return <Empty title="No agent had been launched by then" />;
  return (
    <div className="detail">
      <header>
        {agents.length > 1 ? (
          <select aria-label="Agent" value={agent.uid} onChange={(event) => setChosen(event.target.value)}>
            {agents.map(({ uid, name }) => (
              <option key={uid} value={uid}>
                {name} ({uid})
              </option>
            ))}
          </select>
        ) : (
          <h3>{agent.name}</h3>
        )}
        <WorkLink side={column.side} uid={agent.uid} />
        <StateLabel state={agent.state} />
        <span className="muted">on {agent.backend}</span>
      </header>
      <AgentHistory key={agent.uid} {...{ column, agent }} />
    </div>
  );
}

/** An agent's state now, and after each of its actions. */
export function AgentHistory({ column, agent }: { column: Column; agent: AgentEntry }): ReactNode {
  const { uid, stateVersion } = agent;
  const paging = usePaging(column.live);
  const { data: page, error } = useQuery("actions", [column.momentId, uid, paging.offset, PAGE_ROWS]);
  return (
    <>
      <Field name="State">
        {stateVersion === null ? (
          <span className="muted">None until its start-up has ended.</span>
        ) : (
          <ValueTree
            run={column.run.id}
            source={{ of: "work", uid, part: "agentState" }}
            version={stateVersion}
          />
        )}
      </Field>
      <Problem>{error}</Problem>
      {page && <p className="muted">{formatCount(page.total, "action")}</p>}
      {page && page.total > 0 && (
        <div className="actions" role="group" aria-label="Actions">
          <WindowedList label="Actions" {...{ page, paging }} rowHeight={62}>
            {(action) => <Action key={action.uid} {...{ column, action }} />}
          </WindowedList>
        </div>
      )}
    </>
  );
}

function Action({ column, action }: { column: Column; action: ActionEntry }): ReactNode {
  const { uid, name, state, after, changes, history } = action;
  const error = history.at(-1)?.error;
  return (
    <div className="action">
      <p>
        <StateIcon state={state} /> <strong>{name}</strong> <WorkLink side={column.side} uid={uid} />
        <span className="muted">{state !== "done" ? state : changes?.length === 0 && "changed nothing"}</span>
      </p>
      {error && <p className="bad">{error.message}</p>}
      {changes && <Changes changes={changes} />}
      {after !== null && (
        <ValueTree
          run={column.run.id}
          source={{ of: "work", uid, part: "agentState" }}
          preview={after}
          version={String(action.finished)}
        />
      )}
    </div>
  );
}
