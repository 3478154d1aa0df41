import { Option } from "commander";

export const FORMAT_OPTION = new Option(
  "--format <format>",
  "html is the inspector in one file; otlp is OTLP JSON Lines",
)
  .choices(["otlp", "html", "csv"])
  .makeOptionMandatory();
