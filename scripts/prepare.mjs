// npm runs this twice when it installs from a git URL, and one build is enough.
import { buildIfStale } from "./steps.mjs";

buildIfStale();
