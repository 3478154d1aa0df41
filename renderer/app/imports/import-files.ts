// Sends the files that the user drops or picks to the host, in parts that fit a request. The host makes runs of
// them.
import { create } from "zustand";
import { host } from "../../connection/connection.ts";
import { formatCount } from "../../kit/format.ts";
import { openRuns } from "../../model/view-store.ts";

/** As base64, well inside what one message to the host may hold. */
const MAX_PART_BYTES = 1 << 20;

interface Imports {
  /** The name of the file that is being imported. */
  busy: string | null;
  notes: string[];
  problems: string[];
}

export const useImports = create<Imports>(() => ({ busy: null, notes: [], problems: [] }));

/** One file's fault does not stop the next. The first run of the last file is opened. */
export async function importFiles(files: File[]): Promise<void> {
  useImports.setState({ notes: [], problems: [] });
  for (const file of files) {
    useImports.setState({ busy: file.name });
    try {
      const { runs, notes } = await send(file);
      const fresh = runs.filter(({ added }) => added > 0).length;
      const outcome =
        fresh === 0
          ? `${file.name} was imported already.`
          : `${file.name} is imported: ${formatCount(fresh, "run")}.`;
      useImports.setState((state) => ({ notes: [...state.notes, outcome, ...notes] }));
      openRuns(runs.slice(0, 1).map(({ id }) => id));
    } catch (error) {
      useImports.setState((state) => ({ problems: [...state.problems, (error as Error).message] }));
    }
  }
  useImports.setState({ busy: null });
}

async function send(file: File): Promise<NonNullable<Awaited<ReturnType<typeof host.importPart>>>> {
  const upload = crypto.randomUUID();
  for (let from = 0; from <= file.size; from += MAX_PART_BYTES) {
    const outcome = await host.importPart(upload, file.name, file.size, await base64Of(file, from));
    if (outcome) return outcome;
  }
  throw new Error(`A part of ${file.name} was lost on its way. Drop it again.`);
}

function base64Of(file: File, from: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Drop a file, and not a folder.`));
    reader.readAsDataURL(file.slice(from, from + MAX_PART_BYTES));
  });
}
