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
  description: string;
  /** Graphs that declare it with `Annotation` mostly read it from `configurable`, where LangGraph's server puts it too. */
  isConfigurable: boolean;
  /** Adds what `withConfig` has bound, and the schema's defaults. Rejects with zod's error. */
  complete(given: unknown): Promise<object | undefined>;
}

/** LangGraph checks a context against a zod schema, but fills in no default. Of an `Annotation` it keeps no trace. */
export function contextSchema(graph: Pregel): ContextSchema {
  const { builder, config } = graph as Internals;
  const schema = builder?._configRuntimeSchema;
  if (!schema) {
    return {
      description: "The graph's context, if it takes one",
      isConfigurable: true,
      async complete(given) {
        if (given == null) return undefined;
        if (typeof given === "object" && !Array.isArray(given)) return { ...config?.context, ...given };
        throw new TypeError('It must be a JSON object, such as {"model": "small"}.');
      },
    };
  }
  return {
    description: `The graph's context: ${Object.keys(schema.shape).join(", ")}`,
    isConfigurable: false,
    async complete(given = {}) {
      if (typeof given !== "object" || Array.isArray(given)) return schema.parseAsync(given);
      const context = { ...config?.context, ...given };
      // Older graphs bind these values as `configurable`. An agent's middleware has keys that the schema lacks.
      return { ...context, ...(await schema.parseAsync({ ...config?.configurable, ...context })) };
    },
  };
}
