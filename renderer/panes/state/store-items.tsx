// What the graphs have put in LangGraph's store by the moment that is shown.
import { useState, type ReactNode } from "react";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { Field } from "../../widgets/field.tsx";
import { ValueTree } from "../../widgets/values/value-tree.tsx";

const MAX_SHOWN = 50;
const MIN_FILTERED = 6;

export function StoreItems({ run, momentId }: { run: string; momentId: string }): ReactNode {
  const [filter, setFilter] = useState("");
  const { data: view, error } = useQuery("store", [momentId, filter, MAX_SHOWN]);
  if (!view && !filter) return <Problem>{error}</Problem>;
  const { total = 0, matching = 0, items = [] } = view ?? {};
  return (
    <Field name="Store">
      <div className="store">
        <p className="muted">
          {matching < total && `${matching} of `}
          {formatCount(total, "item")}
        </p>
        {(total >= MIN_FILTERED || filter) && (
          <input
            type="search"
            aria-label="Filter the store"
            placeholder="Filter by namespace/key"
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
          />
        )}
        {items.map(({ id, store, namespace, key, step, node, preview, refusal }) => (
          <div key={id}>
            <p>
              <code>
                <span className="muted">
                  {store !== null && `${store}: `}
                  {namespace.join("/")}/
                </span>
                {key}
              </code>{" "}
              {step !== undefined && (
                <span className="muted">
                  by {node}, step {step}
                </span>
              )}
            </p>
            <ValueTree run={run} source={{ of: "store", id }} preview={preview} />
            {refusal && <p className="warn">A resume or a fork will lack this item. {refusal}</p>}
          </div>
        ))}
        {matching > items.length && (
          <p className="muted">{formatCount(matching - items.length, "more item")}: filter to find them.</p>
        )}
      </div>
    </Field>
  );
}
