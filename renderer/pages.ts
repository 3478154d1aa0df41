import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";

/** What takes the whole main area and belongs to no run. Each has a button in the sidebar. */
export interface WindowPage {
  id: string;
  label: string;
  icon: LucideIcon;
  Component: ComponentType;
}

export const PAGES: WindowPage[] = [];
