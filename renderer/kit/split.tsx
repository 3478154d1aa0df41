import { Children, Fragment, isValidElement, type ReactNode } from "react";
import { Group, Separator, useDefaultLayout } from "react-resizable-panels";
import { usePreferences } from "../connection/workspace.ts";

export { Panel as Pane } from "react-resizable-panels";

interface Props {
  /** What its sizes are remembered under. */
  name: string;
  orientation: "horizontal" | "vertical";
  /** Panes, each with an id. */
  children: ReactNode;
}

export function Split({ name, orientation, children }: Props): ReactNode {
  const panes = Children.toArray(children).filter((child) => isValidElement<{ id: string }>(child));
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({
    id: name,
    panelIds: panes.map((pane) => pane.props.id),
    storage: usePreferences(),
    onlySaveAfterUserInteractions: true,
  });
  return (
    <Group className="split" {...{ orientation, defaultLayout, onLayoutChanged }}>
      {panes.map((pane, position) => (
        <Fragment key={pane.props.id}>
          {position > 0 && (
            <Separator className="separator" aria-label={`Resize the ${pane.props.id} pane`} />
          )}
          {pane}
        </Fragment>
      ))}
    </Group>
  );
}
