// Campaign files for tests, written briefly.

const PRELUDE = `
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { accept, Agent, block, campaign, command, inline, launch, metric, processes, task, taskContext, threads } from "flowscope";
const here = (name) => new URL(name, import.meta.url);
const log = (text) => fs.appendFileSync(here("log"), text + "\\n");
const exists = (name) => fs.existsSync(here(name));
const gate = async (name, signal) => { while (!exists(name)) await sleep(5, undefined, { signal }); };
`;

/** `log(text)` appends to the workspace's file `log`, and `gate(name)` waits until that file exists. */
export const source = (body: string) => `${PRELUDE}${body}\n`;

/** The same with LangGraph at hand. Its tasks should run inline, or each worker pays for the import. */
export const graphSource = (body: string) =>
  source(`
import { Annotation, Command, END, interrupt, Send, START, StateGraph } from "@langchain/langgraph";
import { asNode, runGraph } from "flowscope/langgraph";
const list = () => Annotation({ reducer: (a, b) => a.concat(b), default: () => [] });
${body}`);
