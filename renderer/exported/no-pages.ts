import type { WindowPage } from "../pages/pages.ts";

/** Stands in for the pages, which belong to a workspace. The notebook would bring a compiler with it. */
export const PAGES: WindowPage[] = [];
