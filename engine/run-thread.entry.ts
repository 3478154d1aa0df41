// The entry point of a run's thread. It stands above the layers, to put together what `running` may not import.
// The public API comes first: it registers the built-in tasks and LangChain's classes, which a replay may need.
import "./api.ts";
import { sendRun } from "./exchange/otlp/send-run.ts";
import { serveRun } from "./running/thread/serve-run.ts";

serveRun(sendRun);
