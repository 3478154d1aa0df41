import "./state.css";
import { useId, type ReactNode } from "react";
import type { StateField } from "../../../engine/host/protocol.ts";

interface Props {
  fields: StateField[];
  typed: Record<string, string>;
  onChange: (typed: Record<string, string>) => void;
}

/** One field of JSON for each key of a graph's state. */
export function StateInputs({ fields, typed, onChange }: Props): ReactNode {
  const prefix = useId();
  return fields.map(({ key, json, exact, warnings }) => {
    const text = (Object.hasOwn(typed, key) ? typed[key] : json) ?? "";
    const changed = text.trim() !== (json ?? "");
    return (
      <div key={key} className="setting state-input" data-changed={changed}>
        <label htmlFor={prefix + key} className="clip">
          {key}
        </label>
        <textarea
          id={prefix + key}
          rows={1}
          spellCheck={false}
          placeholder={json === null ? "too long to show; type a value to replace it" : "not set"}
          value={text}
          onChange={(event) => onChange({ ...typed, [key]: event.target.value })}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        {changed &&
          warnings.map((warning) => (
            <p key={warning} className="warn" role="status">
              {warning}
            </p>
          ))}
        {changed && !exact && (
          <p className="warn">This value has types that JSON lacks. The edit replaces it with plain JSON.</p>
        )}
      </div>
    );
  });
}
