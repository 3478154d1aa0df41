import type { Pregel } from "./pregel.ts";

interface ZodObject {
  shape: object;
  parseAsync(value: unknown): Promise<object>;
}

interface Internals {
  builder?: { _configRuntimeSchema?: ZodObject };
  config?: { context?: object; configurable?: object };
}

export interface ContextSchema {
  keys: string[];
  /** Adds what `withConfig` has bound, and the schema's defaults. Rejects with zod's error. */
  complete(given: unknown): Promise<object>;
}

/** For a graph that declares one. LangGraph checks a context against it, but fills in no default. */
export function contextSchema(graph: Pregel): ContextSchema | undefined {
  const { builder, config } = graph as Internals;
  const schema = builder?._configRuntimeSchema;
  if (!schema) return undefined;
  return {
    keys: Object.keys(schema.shape),
    async complete(given = {}) {
      if (typeof given !== "object" || Array.isArray(given)) return schema.parseAsync(given);
      const context = { ...config?.context, ...given };
      // Older graphs bind these values as `configurable`. An agent's middleware has keys that the schema lacks.
      return { ...context, ...(await schema.parseAsync({ ...config?.configurable, ...context })) };
    },
  };
}
