import type { ReactNode } from "react";
import { selectWork } from "../model/view-store.ts";

export function Field({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div className="field" role="group" aria-label={name}>
      <span className="muted">{name}</span>
      <div>{children}</div>
    </div>
  );
}

export function WorkLink({ side, uid }: { side: number; uid: string }): ReactNode {
  return (
    <button className="link work-link" onClick={() => selectWork(side, uid)}>
      {uid}
    </button>
  );
}
