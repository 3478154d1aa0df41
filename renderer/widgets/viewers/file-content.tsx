// The viewers of files. Each is handed a whole file's bytes, fills its parent, and is fetched when first needed. None
// runs a file or fetches anything for it, and each refuses what it cannot show rightly. A viewer stays mounted while
// files of its kind follow each other, and so keeps the user's choices.
import "./viewers.css";
import type { ComponentType, ReactNode } from "react";
import { onDemand } from "../../kit/on-demand.tsx";
import { kindOf, type ViewerKind } from "./kinds.ts";
import type { ViewerProps } from "./viewer.ts";

const StructureViewer = onDemand(async () => (await import("./structure-viewer.tsx")).StructureViewer);

const VIEWERS: Record<ViewerKind, ComponentType<ViewerProps>> = {
  image: onDemand(async () => (await import("./image-viewer.tsx")).ImageViewer),
  csv: onDemand(async () => (await import("./csv-viewer.tsx")).CsvViewer),
  json: onDemand(async () => (await import("./json-viewer.tsx")).JsonViewer),
  npy: onDemand(async () => (await import("./array-viewer.tsx")).ArrayViewer),
  xyz: StructureViewer,
  cif: StructureViewer,
  pdb: StructureViewer,
  vasp: StructureViewer,
  lammps: StructureViewer,
};

export function FileContent(props: ViewerProps): ReactNode {
  const kind = kindOf(props.name);
  if (kind === null) return props.fallback("No viewer reads files of this name.");
  const Viewer = VIEWERS[kind];
  return <Viewer {...props} />;
}
