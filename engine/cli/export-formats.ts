import { Option } from "commander";

export const FORMAT_OPTION = new Option(
  "--format <format>",
  "html is the inspector in one file; tasks is CSV with arguments and results, and metrics of the curves; methods is Markdown for a paper; otlp is OTLP JSON Lines",
)
  .choices(["otlp", "html", "csv", "tasks", "metrics", "methods"])
  .makeOptionMandatory();
