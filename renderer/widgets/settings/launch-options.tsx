import type { ReactNode } from "react";
import type { Launching } from "../../../engine/host/protocol.ts";
import { useLink } from "../../connection/link.ts";

export function LaunchOptions({
  options,
  onChange,
}: {
  options: Launching;
  onChange: (options: Launching) => void;
}): ReactNode {
  const isRemote = useLink(({ link }) => link !== null);
  const option = (key: "paused" | "detach", label: string, title: string, always = false): ReactNode => (
    <label className="check" title={title}>
      <input
        type="checkbox"
        checked={always || (options[key] ?? false)}
        disabled={always}
        onChange={(event) => onChange({ ...options, [key]: event.target.checked })}
      />
      {label}
    </label>
  );
  return (
    <>
      {option("paused", "Start paused", "Before its first step, to set breakpoints or step through it")}
      {option(
        "detach",
        "Start detached",
        "In a process of its own, which goes on after the window has closed",
        isRemote,
      )}
    </>
  );
}
