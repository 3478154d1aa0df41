import { useState, type FormEvent, type ReactNode } from "react";
import { createPortal } from "react-dom";
import type { SettingField } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { formatCount } from "../../kit/format.ts";
import { FormFooter } from "../../kit/form-footer.tsx";
import { asTyped, choicesOf, labelOf, type Edits } from "../../widgets/settings/start-request.ts";
import { openPage } from "../../model/view-store.ts";
import { combinations, MAX_RUNS, valuesIn } from "./sweep-values.ts";

interface Props {
  name: string;
  fields: SettingField[];
  /** What the form holds. Every run of the sweep starts from it. */
  settings: Edits;
  request: { file: string; shown: Edits; detach: boolean };
}

export function SweepButton(props: Props): ReactNode {
  const [open, setOpen] = useState(false);
  if (props.fields.length === 0) return null;
  return (
    <>
      <button className="link" title="Run every combination of some settings" onClick={() => setOpen(true)}>
        Sweep…
      </button>
      {open && createPortal(<SweepDialog {...props} onClose={() => setOpen(false)} />, document.body)}
    </>
  );
}

function SweepDialog({
  name,
  fields,
  settings,
  request,
  onClose,
}: Props & { onClose: () => void }): ReactNode {
  const [texts, setTexts] = useState(new Map<string, string>());
  const [limit, setLimit] = useState("2");
  const { busy, error, perform } = useHostCommand();
  const lists = fields
    .map((field): [string, string[]] => [field.key, valuesIn(texts.get(field.key) ?? "", field)])
    .filter(([, values]) => values.length > 0);
  const count = lists.reduce((product, [, values]) => product * values.length, 1);
  const onSubmit = (event: FormEvent): void => {
    event.preventDefault();
    perform(async () => {
      const runs = combinations(settings, lists);
      const tag = await host.startSweep({ ...request, runs, limit: Number(limit) });
      onClose();
      openPage("runs", { filter: tag });
    });
  };
  return (
    <Dialog label="Sweep" className="form-dialog sweep-dialog" onClose={onClose}>
      <h2>Sweep {name}</h2>
      <p className="muted">List the values to try, with commas between them. Each combination is a run.</p>
      <form onSubmit={onSubmit}>
        <div className="scroll">
          {fields.map((field) => (
            <label key={field.key} title={choicesOf(field).join(", ")}>
              <span className="clip">{labelOf(field)}</span>
              <input
                value={texts.get(field.key) ?? ""}
                placeholder={settings[field.key] ?? asTyped(field.default)}
                spellCheck={false}
                onChange={(event) => setTexts(new Map(texts).set(field.key, event.target.value))}
              />
            </label>
          ))}
        </div>
        <label className="sweep-limit">
          Runs at once
          <input
            type="number"
            min={1}
            required
            value={limit}
            onChange={(event) => setLimit(event.target.value)}
          />
        </label>
        <FormFooter
          action={`Start ${formatCount(count, "run")}`}
          disabled={busy || lists.length === 0 || count > MAX_RUNS}
          error={
            count > MAX_RUNS ? `A sweep can have ${formatCount(MAX_RUNS)} runs. List fewer values.` : error
          }
          onCancel={onClose}
        />
      </form>
    </Dialog>
  );
}
