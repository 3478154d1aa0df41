import { rejectionIn } from "../../accept/rejection.ts";
import { EditRefused } from "../driver.ts";
import { isUntracked, type Pregel } from "./pregel.ts";

interface Validator {
  "~standard": { validate(value: unknown): Verdict | Promise<Verdict> };
}

interface Verdict {
  value?: unknown;
  issues?: readonly object[];
}

/** The values to put in the state. An `Annotation` has no types at run time, so only its keys are checked. */
export async function checkEdit(
  graph: Pregel,
  edit: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  const keys = graph.streamChannelsList;
  const checked: [string, unknown][] = [];
  for (const [key, value] of Object.entries(edit)) {
    if (!keys.includes(key))
      throw new EditRefused(`The state has no key "${key}". Its keys are ${keys.join(", ")}.`);
    if (isUntracked(graph.channels[key]))
      throw new EditRefused(`${key} is untracked, so it cannot be edited: an edit is recorded.`);
    const verdict = await validatorOf(graph, key)?.["~standard"].validate(value);
    const reason = verdict?.issues && rejectionIn({ name: "ZodError", issues: verdict.issues }, key)?.reason;
    if (reason !== undefined)
      throw new EditRefused(`The graph's schema refuses this value of ${key}: ${reason}`);
    checked.push([key, verdict ? verdict.value : value]);
  }
  return Object.fromEntries(checked);
}

/** From a zod object or a `StateSchema`, whose fields with a reducer hold their schema one level down. */
function validatorOf({ builder }: Pregel, key: string): Validator | undefined {
  const { shape, fields } = Object(builder?._schemaRuntimeDefinition) as Record<
    string,
    Record<string, unknown> | undefined
  >;
  const field = Object((shape ?? fields)?.[key]) as { valueSchema?: object };
  const schema = field.valueSchema ?? field;
  return "~standard" in schema ? (schema as Validator) : undefined;
}
