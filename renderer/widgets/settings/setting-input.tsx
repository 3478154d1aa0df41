// The fields for a campaign's settings, which a start, a resume and a fork share. They hold text as it was typed,
// and the host parses it.
import { useId, type ReactNode } from "react";
import type { SettingField } from "../../../engine/host/protocol.ts";
import { asTyped, choicesOf, isRemoved, labelOf } from "./start-request.ts";

interface Props {
  field: SettingField;
  /** Absent until the user has touched it. */
  edit: string | undefined;
  changed: boolean;
  onChange: (text: string) => void;
}

export function SettingInput({ field, edit, changed, onChange }: Props): ReactNode {
  const id = useId();
  const initial = asTyped(field.default);
  const blank = initial || (field.required ? "required" : "not set");
  const choices = choicesOf(field);
  const removed = edit !== undefined && isRemoved(field, edit);
  const control = {
    id,
    value: removed ? initial : (edit ?? initial),
    "aria-description": field.description ?? undefined,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  return (
    <div
      className="setting"
      data-changed={changed}
      data-type={field.type}
      title={field.description ?? undefined}
    >
      <label htmlFor={id}>{labelOf(field)}</label>
      {choices.length > 0 ? (
        <select {...control}>
          {field.default === undefined && <option value="">{blank}</option>}
          {isRemoved(field, initial) && <option>{initial}</option>}
          {choices.map((choice) => (
            <option key={choice} value={choice}>
              {choice}
            </option>
          ))}
        </select>
      ) : (
        <input {...control} placeholder={blank} spellCheck={false} autoComplete="off" />
      )}
      {removed && <p className="warn">{edit} is no longer a choice.</p>}
    </div>
  );
}
