import { useQuery } from "../host/use-query.ts";

/** Gives a test of whether these runs can be opened. One that a record names may be deleted, or not exported. */
export function useHasRuns(): (ids: string[]) => boolean {
  const { data: runs } = useQuery("runs", []);
  return (ids) => ids.length > 0 && ids.every((id) => runs?.some((run) => run.id === id) ?? true);
}
