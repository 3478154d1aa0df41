import * as vitest from "vitest";
import { Checkpointer } from "./checkpointer.ts";

// LangGraph's conformance suite expects the test functions as globals.
const { describe, it, expect, beforeAll, afterAll, beforeEach, afterEach } = vitest;
Object.assign(globalThis, { describe, it, expect, beforeAll, afterAll, beforeEach, afterEach });
const { validate } = await import("@langchain/langgraph-checkpoint-validation");

validate({ checkpointerName: "flowscope", createCheckpointer: () => new Checkpointer() });
