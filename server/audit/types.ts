import type { Audit, AuditCheck } from "../../src/core/audit";
import type { OpenTab } from "../render/browser/browser-pool";
import type { PageWithFonts } from "../render/network/page-origin";

export interface AuditContext {
  openTab: OpenTab;
  page: PageWithFonts;
  /**
   * Call between units of work. It waits while the designer's own pages render. It returns false once the time is up,
   * and the auditor then returns what it has found, with its unfinished checks in `skipped`.
   */
  shouldContinue(): Promise<boolean>;
}

/** A group of checks that share their tabs. If `run` throws because of the page, all of `checks` are skipped. */
export interface Auditor {
  checks: readonly AuditCheck[];
  run(context: AuditContext): Promise<Audit>;
}
