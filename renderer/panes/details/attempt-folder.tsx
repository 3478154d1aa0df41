import type { ReactNode } from "react";
import { showFile } from "../../model/shown-file.ts";
import { Field } from "../../widgets/field.tsx";
import { FolderListing } from "../../widgets/files/folder-listing.tsx";
import { useFile } from "../../widgets/files/use-file.ts";

const MAX_LISTED = 12;

interface Props {
  run: string;
  uid: string;
  execution: number;
  live: boolean;
  /** Whether it ended well. */
  done: boolean;
}

/** What an attempt has written into its own folder, if anything. */
export function AttemptFolder({ run, uid, execution, live, done }: Props): ReactNode {
  const { data: folder } = useFile(run, `tasks/${uid}.${execution}`, live);
  if (!folder || folder.total === 0) return null;
  return (
    <Field name="Folder">
      <FolderListing
        folder={folder}
        limit={MAX_LISTED}
        onOpen={(path) => showFile({ run, path, atEnd: !done })}
      />
    </Field>
  );
}
