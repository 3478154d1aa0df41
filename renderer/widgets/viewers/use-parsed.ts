import { useMemo } from "react";
import { FormatError } from "./formats/format-error.ts";

/** What `parse` makes of a file, or else the reason why it cannot. `parse` must keep its identity. */
export function useParsed<Parsed extends object>(
  parse: (bytes: Uint8Array, name: string) => Parsed,
  { bytes, name }: { bytes: Uint8Array; name: string },
): Parsed | string {
  return useMemo(() => {
    if (bytes.length === 0) return "The file is empty.";
    try {
      return parse(bytes, name);
    } catch (error) {
      return error instanceof FormatError ? error.message : `The file could not be read (${String(error)}).`;
    }
  }, [parse, bytes, name]);
}
