/** LangChain and the providers make these up anew for each message. */
const VOLATILE_FIELDS = [
  "id",
  "tool_call_id",
  "**.tool_calls[*].id",
  "tool_call_chunks",
  "response_metadata",
  "additional_kwargs.__openai_function_call_ids__",
];

/** Where the results of two runs of one graph may differ although they agree. */
export const VOLATILE_PATHS: string[] = VOLATILE_FIELDS.map((key) => `**.messages[*].${key}`);
