/** The scope of the spans of LangChain's calls of models and tools. */
export const CALLS_SCOPE = "flowscope.langchain";

/** An attribute of a call that was given up, or whose process ended, before it had an answer. */
export const CANCELLED = "flowscope.cancelled";
