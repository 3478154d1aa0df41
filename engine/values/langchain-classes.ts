// An entry point of its own, so that a worker loads LangChain only when one of its values arrives.
export * as messages from "@langchain/core/messages";
export { Command, Overwrite, Send } from "@langchain/langgraph";
