import { Option } from "commander";

export const FORMAT_OPTION = new Option(
  "--format <format>",
  "html (the inspector), csv (all work, or differences), tasks or metrics (CSV of values), methods (Markdown), otlp",
)
  .choices(["otlp", "html", "csv", "tasks", "metrics", "methods"])
  .makeOptionMandatory();
