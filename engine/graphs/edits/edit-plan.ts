// What an edit of the state does to the step that follows, for any driver.
//
// An edit is never shown as applied where it is not. It takes effect, or is refused, or has a note that says what
// it came too late for.
import { chooser, earlierEdit, mergeRoutes, routeWarning } from "../../store/journal/routes.ts";
import { EditRefused } from "../driver.ts";
import type { EditFacts, SendLike } from "./edit-facts.ts";
import { reissue } from "./pending-sends.ts";

export interface EditPlan {
  /** The step's `Send`s, if they change. */
  sends: SendLike[] | undefined;
  notes: string[];
}

export async function planEdit(facts: EditFacts): Promise<EditPlan> {
  const { step, keys, sources, begun, subgraphCopy } = facts;
  const atStart = `Fork at step ${step} to edit the state before all of it.`;
  if (subgraphCopy)
    throw new EditRefused(
      `The subgraph ${subgraphCopy.node} is under way with its own copy of ${subgraphCopy.key}, which this edit would not reach. ${atStart}`,
    );
  const { sends, notes } = await planSends(facts);
  if (sends && (begun.length > 0 || facts.answered))
    throw new EditRefused(
      `This edit changes the Sends of step ${step}, and some of them have begun. ${atStart}`,
    );
  const standing = mergeRoutes(sources.flatMap(({ route }) => route ?? [])).flatMap((route) =>
    route.sends ? [] : (routeWarning(route, keys) ?? []),
  );
  const progress = `In step ${step}, ${begun.join(", ")} had already read the state, and what came of that is kept. ${atStart}`;
  return { sends, notes: [...new Set([...notes, ...standing, ...(begun.length > 0 ? [progress] : [])])] };
}

/** Each edit starts from the `Send`s as they were first made, and takes in the edits before it. */
async function planSends(facts: EditFacts): Promise<EditPlan> {
  const senders = facts.sources.filter(({ sends }) => sends.length > 0);
  if (senders.length === 0) return { sends: undefined, notes: [] };
  const plan = { sends: [] as SendLike[], notes: [] as string[] };
  let changed = facts.sendsEdited;
  for (const source of senders) {
    const { sends = source.sends, notes = [] } = source.route
      ? await reissue(source, source.route, facts)
      : {};
    plan.sends = plan.sends.concat(sends);
    plan.notes.push(...notes);
    changed ||= sends !== source.sends;
  }
  const route = senders[0]?.route;
  if (route && plan.sends.length === 0 && !facts.hasTriggers) {
    const reason = `${chooser(route)} makes no Sends from the edited state, so there would be no step ${facts.step}.`;
    throw new EditRefused(`${reason} ${earlierEdit(route)}`);
  }
  return { sends: changed ? plan.sends : undefined, notes: plan.notes };
}
