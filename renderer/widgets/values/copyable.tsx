import "./values.css";
import type { ReactNode } from "react";
import { CopyButton } from "../../kit/copy-button.tsx";

/** Puts a button in the corner of `children` that copies all of `text`, also what is folded or paged away. */
export function Copyable({
  subject,
  text,
  children,
}: {
  subject: string;
  text: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="value-row copyable">
      {children}
      <CopyButton subject={subject} text={async () => text} />
    </div>
  );
}
