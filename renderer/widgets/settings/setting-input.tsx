// The fields for a campaign's settings, which a start, a resume and a fork share. They hold text as it was typed,
// and the host parses it.
import { useId, type ReactNode } from "react";
import type { SettingField } from "../../../engine/host/protocol.ts";
import { asTyped } from "./start-request.ts";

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
  const choices = (field.type === "boolean" ? [true, false] : field.choices).map(asTyped);
  const control = {
    id,
    value: edit ?? initial,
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
      <label htmlFor={id} className="clip">
        {field.flag.replaceAll("-", " ")}
      </label>
      {choices.length > 0 ? (
        <select {...control}>
          {field.default === undefined && <option value="">{blank}</option>}
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input {...control} placeholder={blank} spellCheck={false} autoComplete="off" />
      )}
    </div>
  );
}
