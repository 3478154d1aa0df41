import { Check, Copy, TriangleAlert } from "lucide-react";
import { useState, type ReactNode } from "react";

/** `text` is fetched only when it is wanted, since it may be long. */
export function CopyButton({ subject, text }: { subject: string; text: () => Promise<string> }): ReactNode {
  const [outcome, setOutcome] = useState<"copied" | Error | null>(null);
  const copy = (): void => {
    text()
      .then((whole) => navigator.clipboard.writeText(whole))
      .then(() => setOutcome("copied"), setOutcome);
  };
  const label =
    outcome === null ? `Copy ${subject}` : outcome === "copied" ? "Copied" : `Not copied: ${outcome.message}`;
  const forget = (): void => setOutcome(null);
  return (
    <button
      className="icon-button"
      aria-label={label}
      title={label}
      onClick={copy}
      onBlur={forget}
      onPointerLeave={forget}
    >
      {outcome === null ? (
        <Copy />
      ) : outcome === "copied" ? (
        <Check className="good" />
      ) : (
        <TriangleAlert className="bad" />
      )}
    </button>
  );
}
