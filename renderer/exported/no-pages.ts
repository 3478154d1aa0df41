import type { WindowPage } from "../pages/pages.ts";

/** Stands in for the pages, which belong to a workspace. */
export const PAGES: WindowPage[] = [];
