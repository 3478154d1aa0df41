import "./tasks.css";
import { Fragment, type ReactNode } from "react";
import { useQuery } from "../../connection/use-query.ts";
import { Field } from "../../widgets/field.tsx";
import { Copyable } from "../../widgets/values/copyable.tsx";

/** What a command started, for its details. Nothing for any other work. `run` is a column's `momentId`. */
export function CommandFields({ run, uid }: { run: string; uid: string }): ReactNode {
  const { data: programs = [] } = useQuery("taskPrograms", [run, uid]);
  const texts = programs.map(({ argv, executable }) => JSON.stringify([argv, executable]));
  const changes = programs.filter((_, index) => texts[index] !== texts[index - 1]);
  return changes.map(({ attempt, argv, executable, target }, index) => {
    const line = argv.map(forShell).join(" ");
    const which = changes.length > 1 ? ` ${attempt}` : "";
    return (
      <Fragment key={index}>
        <Field name={`argv${which}`}>
          <Copyable subject="the command line" text={line}>
            <code className="command-line">{line}</code>
          </Copyable>
        </Field>
        <Field name={`Executable${which}`}>
          {executable === null ? (
            "not found"
          ) : (
            <code className="command-line">
              {executable}
              {target && ` → ${target}`}
            </code>
          )}
        </Field>
      </Fragment>
    );
  });
}

/** No shell read the words. Quoted, they show where each ends, and can be pasted into one. */
function forShell(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
