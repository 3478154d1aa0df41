import { Component, type ReactNode } from "react";

export function Problem({ children }: { children: string | null | undefined }): ReactNode {
  if (!children) return null;
  return (
    <p className="problem" role="alert">
      {children}
    </p>
  );
}

/** Keeps a fault in one pane from taking the others down. */
export class FaultBoundary extends Component<{ children: ReactNode }, { fault: string | null }> {
  override state = { fault: null };

  static getDerivedStateFromError(error: unknown): { fault: string } {
    return { fault: `This pane could not be drawn (${String(error)}). Reload the window to try again.` };
  }

  override render(): ReactNode {
    return this.state.fault === null ? this.props.children : <Problem>{this.state.fault}</Problem>;
  }
}
