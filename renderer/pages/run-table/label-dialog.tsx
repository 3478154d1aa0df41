import type { FormEvent, ReactNode } from "react";
import type { Labels } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { FormFooter } from "../../kit/form-footer.tsx";

export function LabelDialog({
  id,
  labels,
  onClose,
}: {
  id: string;
  labels: Labels;
  onClose: () => void;
}): ReactNode {
  const { busy, error, perform } = useHostCommand();
  const onSubmit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const {
      name = "",
      tags = "",
      note = "",
    } = Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
    perform(() => host.label(id, { name, tags: tags.split(","), note }, labels).then(onClose));
  };
  return (
    <Dialog label={`Label run ${id}`} className="form-dialog" onClose={onClose}>
      <h2>Label run {id}</h2>
      <form onSubmit={onSubmit}>
        <label>
          Name <input name="name" defaultValue={labels.name} autoComplete="off" />
        </label>
        <label>
          Tags{" "}
          <input
            name="tags"
            defaultValue={labels.tags.join(", ")}
            placeholder="baseline, paper"
            autoComplete="off"
          />
        </label>
        <label>
          Note <textarea name="note" defaultValue={labels.note} rows={4} />
        </label>
        <FormFooter action="Save" disabled={busy} error={error} onCancel={onClose} />
      </form>
    </Dialog>
  );
}
