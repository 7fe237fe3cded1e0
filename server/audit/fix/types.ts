import type { Finding } from "../../../src/core/iteration/capture";
import type { OpenTab } from "../../render/browser/browser-pool";
import type { PageWithFonts } from "../../render/network/page-origin";

export type Declarations = Record<string, string>;

/** The media conditions of a rule. Each bound is inclusive. */
export interface MediaScope {
  minWidth?: number;
  maxWidth?: number;
  colorScheme?: "light" | "dark";
}

export interface FixRule extends MediaScope {
  selector: string;
  /** `selector` without its state conditions, if it has any. It matches the styled elements in the page at rest. */
  restingSelector?: string;
  declarations: Declarations;
}

/** The unit that is kept or dropped after verification. */
export interface Repair {
  /** `viewport` also sets the viewport tag. Only `color` leaves the geometry unchanged. */
  type: "viewport" | "layout" | "size" | "color";
  /** Identify the attempt, so that a later pass does not repeat it after a rejection. */
  keys: string[];
  /** The findings that the repair is expected to resolve. */
  findings: Finding[];
  rules: FixRule[];
  /** For `layout`: what was done, as gerund phrases such as "letting the row wrap". */
  methods?: string[];
}

/** What a planner gets. Each planner runs as one render job. */
export interface PlanContext {
  openTab: OpenTab;
  /** The page without any repair. */
  page: PageWithFonts;
  /** The repairs that the planned ones come on top of. */
  repairs: readonly Repair[];
  /** The `keys` of the repairs that an audit has rejected. */
  rejectedKeys: readonly string[];
  /** True if only the given findings may be repaired, and not others like them. */
  isSelection: boolean;
  /** The `performance.now()` at which the planner returns what it has. */
  deadline: number;
}
