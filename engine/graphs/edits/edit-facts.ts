import type { Route } from "../../store/journal/routes.ts";
import type { Fields } from "../../values/state-updates.ts";

export interface SendLike {
  node: string;
  args: unknown;
}

export interface Choice {
  sends: SendLike[];
  /** The nodes that were chosen by name, sorted. */
  chosen: string[];
}

/** A task of the step that led to the edited one, with its `Send`s as they were first made. */
export interface EditSource extends Choice {
  /** Absent when only plain edges follow it. */
  route: Route | undefined;
  /** Whether the record says which of its `Send`s are its routers'. */
  routersKnown: boolean;
  /** Whether another task of its step wrote this key, so that its routers never saw the state's value. */
  isShared(key: string): boolean;
  /** Runs its routers on the state with these edits. */
  ask(edits: Fields): Promise<Choice>;
}

/** What a driver knows of the step that is about to start. */
export interface EditFacts {
  step: number;
  /** Those of this edit. */
  keys: string[];
  /** All the keys that have been edited before this step, with their values before any edit and now. */
  before: Fields;
  after: Fields;
  sources: EditSource[];
  untracked: string[];
  dir: string;
  /** An earlier edit has changed the step's `Send`s. */
  sendsEdited: boolean;
  /** A node is due by an edge. */
  hasTriggers: boolean;
  /** A node of the step has had an answer. That is kept by the place of its `Send`, and would go to another's question. */
  answered: boolean;
  /** After a resume, or in a fork at a task: the nodes that have run on the old state. */
  begun: string[];
  /** A subgraph that is under way with its own copy of an edited key. */
  subgraphCopy?: { node: string; key: string } | undefined;
  withField(send: SendLike, key: string, value: unknown): SendLike;
}
