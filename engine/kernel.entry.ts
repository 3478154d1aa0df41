// The entry point of a notebook's kernel. It stands above the layers, since `notebook` may not import the public API.
// That comes first: it registers the built-in tasks and LangChain's classes, which a cell's values may need.
import "./api.ts";
import "./notebook/kernel/kernel.ts";
