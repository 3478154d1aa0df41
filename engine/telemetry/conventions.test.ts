import { expect, test } from "vitest";
import { modelOpening } from "./call-span.ts";
import { CONTENT } from "./conventions.ts";

test("LangChain's names for providers are recorded as OpenTelemetry's", () => {
  const recorded = (ls_provider: string) =>
    modelOpening({ operation: "chat", model: "m", messages: [], about: { ls_provider } }).attributes[
      "gen_ai.provider.name"
    ];
  expect(["azure", "openai", "ollama"].map(recorded)).toEqual(["azure.ai.openai", "openai", "ollama"]);
});

test("content is known by its whole name, or one above it", () => {
  const content = [
    "input.value",
    "retrieval.documents.0.document.content",
    "embedding.embeddings.0.embedding.text",
  ];
  const others = ["input.values", "input.mime_type", "llm.token_count.prompt", "gen_ai.usage.prompt_tokens"];
  expect([...content, ...others].filter((name) => CONTENT.test(name))).toEqual(content);
});
