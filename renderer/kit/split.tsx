import { Children, Fragment, isValidElement, useRef, type ReactNode } from "react";
import { Group, Separator, useDefaultLayout, useGroupRef } from "react-resizable-panels";
import { usePreferences } from "../connection/workspace.ts";
import { useFittedPanes } from "./use-fitted-panes.ts";

export { Panel as Pane } from "react-resizable-panels";

interface Props {
  /** What its sizes are remembered under. */
  name: string;
  orientation: "horizontal" | "vertical";
  /** By id, the most that each of these panes gets, in percent. Until the user resizes, they fit their content. */
  fitted?: Record<string, number>;
  /** Panes, each with an id. */
  children: ReactNode;
}

export function Split({ name, orientation, fitted, children }: Props): ReactNode {
  const panes = Children.toArray(children).filter((child) => isValidElement<{ id: string }>(child));
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({
    id: name,
    panelIds: panes.map((pane) => pane.props.id),
    storage: usePreferences(),
    onlySaveAfterUserInteractions: true,
  });
  const [elementRef, groupRef] = [useRef<HTMLDivElement>(null), useGroupRef()];
  const stopFitting = useFittedPanes(elementRef, groupRef, defaultLayout ? undefined : fitted);
  return (
    <Group
      className="split"
      {...{ orientation, defaultLayout, elementRef, groupRef }}
      onLayoutChanged={(layout, meta) => {
        if (meta.isUserInteraction) stopFitting();
        onLayoutChanged(layout, meta);
      }}
    >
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
