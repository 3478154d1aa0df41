// The logger that `getLogger()` of LangGraph's SDK looks for, and that only LangGraph's own server would provide.
import { inspect } from "node:util";
import { logs, SeverityNumber } from "@opentelemetry/api-logs";

const LOGGER = Symbol.for("langgraph.api.sdk-logger");

const LEVELS = {
  error: SeverityNumber.ERROR,
  warn: SeverityNumber.WARN,
  info: SeverityNumber.INFO,
  help: SeverityNumber.INFO,
  data: SeverityNumber.INFO,
  prompt: SeverityNumber.DEBUG4,
  input: SeverityNumber.DEBUG4,
  http: SeverityNumber.DEBUG3,
  verbose: SeverityNumber.DEBUG2,
  debug: SeverityNumber.DEBUG,
  silly: SeverityNumber.TRACE,
};

/** Each message is a log record of the work that writes it. From `info` up it is also printed. */
export function installGraphLogger(): void {
  const logger: Record<string, unknown> = {};
  for (const [level, severityNumber] of Object.entries(LEVELS)) {
    logger[level] = (...parts: unknown[]): unknown => {
      const body = parts.map((part) => (typeof part === "string" ? part : inspect(part))).join(" ");
      logs.getLogger("langgraph").emit({ eventName: level, severityNumber, body });
      if (severityNumber >= SeverityNumber.INFO) console.error(`${level}: ${body}`);
      return logger;
    };
  }
  (globalThis as Record<symbol, unknown>)[LOGGER] ??= logger;
}
