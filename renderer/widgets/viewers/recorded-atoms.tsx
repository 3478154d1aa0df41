import { useEffect, useState, type ReactNode } from "react";
import type { ValuePage, ValueRef } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { Problem } from "../../kit/problem.tsx";
import { StructureView, useStructureChoices } from "./structure-view.tsx";
import { frameOfAtoms } from "./structures/atoms-value.ts";
import type { Frame } from "./structures/frame.ts";

export interface AtomsProps {
  run: string;
  source: ValueRef;
  path: number[];
  /** Changes when the value may have. */
  version?: string | undefined;
  /** From the value's page. */
  atoms: NonNullable<ValuePage["atoms"]>;
}

interface Fetched {
  subject: string;
  index: number;
  /** Or why there is none. */
  frame: Frame | string;
}

const NO_ATOMS: Frame = { species: [], positions: [], cell: null };

/** The host sends one frame at a time, so a trajectory's length does not matter. */
export function RecordedAtoms({ run, source, path, version, atoms }: AtomsProps): ReactNode {
  const count = atoms.frames ?? 1;
  const choices = useStructureChoices(count);
  const subject = JSON.stringify([run, source, path, version, atoms]);
  const { index: chosen } = choices;
  const question = {
    subject,
    run,
    source,
    index: chosen,
    path: atoms.frames === null ? path : [...path, chosen],
  };
  const [asked, setAsked] = useState(question);
  const [fetched, setFetched] = useState<Fetched>();
  // While the slider is dragged, the next frame is asked for only when the last has come.
  const isAnswered = fetched?.subject === asked.subject && fetched.index === asked.index;
  if (asked.subject !== subject || (isAnswered && asked.index !== chosen)) setAsked(question);
  useEffect(() => {
    let wanted = true;
    const { subject, run, source, path, index } = asked;
    void host
      .valueText(run, source, path)
      .then((json) => frameOfAtoms(json) ?? "Not every atom has three finite coordinates.")
      .catch((error: Error) => error.message)
      .then((frame) => wanted && setFetched({ subject, index, frame }));
    return () => {
      wanted = false;
    };
  }, [asked]);
  if (!fetched) return null;
  const { index, frame } = fetched;
  if (typeof frame === "string" && count === 1) return <Problem>{frame}</Problem>;
  const [shown, notes] = typeof frame === "string" ? [NO_ATOMS, [frame]] : [frame, []];
  return (
    <StructureView
      {...{ count, notes, choices }}
      shown={{ index, frame: shown }}
      subject={fetched.subject}
      unit="Å"
    />
  );
}
