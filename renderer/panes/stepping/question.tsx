import { useState, type FormEvent, type ReactNode } from "react";
import type { RunOverview } from "../../../engine/host/protocol.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Problem } from "../../kit/problem.tsx";
import { control } from "../../model/command-span.ts";
import { parseTyped } from "../../model/typed-json.ts";
import { ValueTree } from "../../widgets/values/value-tree.tsx";

export function Question({ run, count }: { run: RunOverview; count: number }): ReactNode {
  const { exported } = useWorkspace();
  const [text, setText] = useState("");
  const { busy, error, perform } = useHostCommand();
  const onSubmit = (event: FormEvent): void => {
    event.preventDefault();
    const since = run.pause?.since;
    perform(async () =>
      control(run, { type: "answer", answer: parseTyped(text, "The answer", true), since }),
    );
  };
  return (
    <section className="notice" aria-label="Question">
      <strong>The graph asks{count > 1 && `, first of ${count} questions`}</strong>
      <ValueTree
        run={run.id}
        source={{ of: "run", part: "pause" }}
        path={[0]}
        version={`${run.pause?.since} ${count}`}
      />
      {!exported && (
        <form className="notice-actions" onSubmit={onSubmit}>
          <input
            aria-label="Answer"
            placeholder='Text, or JSON such as true or {"x": 2}'
            required
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
          <button className="button primary" disabled={busy}>
            Send answer
          </button>
        </form>
      )}
      <Problem>{error}</Problem>
    </section>
  );
}
