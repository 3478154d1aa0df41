import type { ReactNode } from "react";
import { parseCsv, type ParsedTable } from "./formats/csv.ts";
import { textOf } from "./formats/text.ts";
import { TableAndPlot, useTableChoices } from "./table-and-plot.tsx";
import { useParsed } from "./use-parsed.ts";
import type { ViewerProps } from "./viewer.ts";

const parse = (bytes: Uint8Array): ParsedTable => parseCsv(textOf(bytes));

export function CsvViewer(props: ViewerProps): ReactNode {
  const choices = useTableChoices();
  const parsed = useParsed(parse, props);
  if (typeof parsed === "string") return props.fallback(parsed);
  return <TableAndPlot name={props.name} {...parsed} {...choices} />;
}
