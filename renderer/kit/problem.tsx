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
    return { fault: `This pane could not be drawn (${String(error)}).` };
  }

  override render(): ReactNode {
    if (this.state.fault === null) return this.props.children;
    return (
      <p className="problem" role="alert">
        {this.state.fault}{" "}
        <button className="link" onClick={() => this.setState({ fault: null })}>
          Try again
        </button>
      </p>
    );
  }
}
