import type { Audit } from "../../../src/core/audit";
import { AppError } from "../../../src/core/errors";
import type { Finding } from "../../../src/core/iteration/capture";
import type { AuditSummary, PageAudit } from "../../../src/core/iteration/page-audit";
import { Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { BrandKitStore } from "../../storage/repositories/brand-kits";
import type { IterationStore } from "../../storage/repositories/iterations";
import { hasPage, type IterationSource, type SourceLoader, type SourceRef } from "../chains/iteration-source";
import { buildAuditReport } from "./audit-report";
import type { AuditPriority, AuditService, AuditSubject } from "./audit-service";
import { type BrandReport, buildBrandReport } from "./brand-findings";

/** The sites that a page's audit is compared across. A version is null if the chain started from a goal. */
interface Versions {
  current: Site;
  parent: Site | null;
  original: Site | null;
}

/** One page of a card or an Original, with its earlier versions. */
export interface AuditedPage extends Versions {
  workflowId: string;
  path: string;
  fixFindings: readonly Finding[];
}

/** Stands for a version that lacks the page, so that all findings are new. */
const EMPTY_AUDIT: Audit = { findings: [], skipped: [] };

/** The page first, and then the earlier versions that have it. */
function listSubjects({ current, parent, original, path }: AuditedPage): AuditSubject[] {
  return [...new Set([current, parent, original])].flatMap((site) => (site?.files.has(path) ? { site, path } : []));
}

/** Relates the stored audits to cards. It stores nothing, so a comparison is always of the latest results. */
export class CardAudits {
  constructor(
    private readonly audits: AuditService,
    private readonly sources: SourceLoader,
    private readonly iterations: IterationStore,
    private readonly assets: AssetStore,
    private readonly brandKits: BrandKitStore,
  ) {}

  get isAutomatic(): boolean {
    return this.audits.isAutomatic;
  }

  /** Throws if the site has no page at `path`. */
  async loadPage(ref: SourceRef, path?: string): Promise<AuditedPage> {
    const source = await this.sources.loadAtPath(ref, path);
    if (!hasPage(source))
      throw new AppError("invalid", `Chain "${source.chain.id}" starts from a goal, so it has no Original.`);
    const card = source.cardId === null ? undefined : this.iterations.getCard(source.cardId);
    const fixFindings = (card?.path === source.path && card.settings.fix_findings) || [];
    return {
      ...(await this.#loadVersions(source)),
      workflowId: source.chain.workflowId,
      path: source.path,
      fixFindings,
    };
  }

  /** Queues the missing audits of `page` and of its earlier versions, if audits are automatic. */
  scheduleAudits(page: AuditedPage, priority: AuditPriority): void {
    for (const subject of listSubjects(page)) this.audits.scheduleAudit(subject, priority);
  }

  /** Like `scheduleAudits`, for a caller that must not fail or wait. A later read reports any error. */
  scheduleInBackground(ref: SourceRef, priority: AuditPriority, path?: string): void {
    if (!this.audits.isAutomatic) return;
    this.loadPage(ref, path)
      .then((page) => this.scheduleAudits(page, priority))
      .catch(() => {});
  }

  requestAudits(page: AuditedPage): void {
    for (const subject of listSubjects(page)) this.audits.requestAudit(subject);
  }

  async waitForAudits(page: AuditedPage, signal: AbortSignal): Promise<PageAudit> {
    await Promise.all(listSubjects(page).map((subject) => this.audits.waitForAudit(subject, signal)));
    return this.getReportWithBrand(page);
  }

  /** Runs the missing audits of `page` and of its parent, also in `on-request` mode. Rejects if the browser fails. */
  async completeAudits(page: AuditedPage, signal: AbortSignal, priority?: AuditPriority): Promise<PageAudit> {
    const subjects = listSubjects({ ...page, original: null });
    await Promise.all(subjects.map((subject) => this.audits.getAudit(subject, signal, priority)));
    return this.getReport(page);
  }

  /** The report for the designer, which has the off-brand findings too. No decision of the server may depend on it. */
  async getReportWithBrand(page: AuditedPage): Promise<PageAudit> {
    const { current: site, path, workflowId } = page;
    const kit = this.brandKits.findWorkflowKit(workflowId);
    const state = this.audits.getState({ site, path });
    return this.getReport(page, state, kit && state.audit && (await buildBrandReport(page, path, kit)));
  }

  getReport(
    { current, parent, original, path, fixFindings }: AuditedPage,
    state = this.audits.getState({ site: current, path }),
    brand?: BrandReport,
  ): PageAudit {
    const findEarlierAudit = (site: Site | null): Audit | undefined =>
      state.audit && (site?.files.has(path) ? this.audits.findAudit({ site, path }) : EMPTY_AUDIT);
    const earlierAudits = { parent: findEarlierAudit(parent), original: findEarlierAudit(original) };
    return buildAuditReport(path, state, earlierAudits, fixFindings, brand);
  }

  /** Returns a function that summarizes any page of `source`, and loads the sites once. */
  createSummarizer(source: IterationSource & { page: string }): (path: string) => Promise<AuditSummary> {
    let versions: Promise<Versions> | undefined;
    return async (path) => {
      versions ??= this.#loadVersions(source);
      const page = { ...(await versions), workflowId: source.chain.workflowId, path, fixFindings: [] };
      return (await this.getReportWithBrand(page)).summary;
    };
  }

  /** The queue is in memory, so this also schedules the last card's audit, which a restart may have interrupted. */
  async listSummaries(chainId: string): Promise<Record<string, AuditSummary>> {
    const root = this.sources.loadRoot(chainId);
    const sites = new Map<string, Promise<Site>>();
    const summaries: Record<string, AuditSummary> = {};
    const links = this.iterations.getActiveBranch(chainId);
    const entries = [
      ...(hasPage(root) ? [{ id: chainId, source: root }] : []),
      ...links.map(({ id, page, path }) => ({ id, source: { ...root, cardId: id, page, path } })),
    ];
    for (const { id, source } of entries) {
      const page = {
        ...(await this.#loadVersions(source, sites)),
        workflowId: root.chain.workflowId,
        path: source.path,
        fixFindings: [],
      };
      if (id === entries.at(-1)?.id) this.scheduleAudits(page, "background");
      summaries[id] = (await this.getReportWithBrand(page)).summary;
    }
    return summaries;
  }

  /** An Original is its own parent, so that all of its findings are inherited. */
  async #loadVersions(
    { chain, cardId, page }: IterationSource & { page: string },
    sites = new Map<string, Promise<Site>>(),
  ): Promise<Versions> {
    const loadSite = (asset: string): Promise<Site> =>
      sites.get(asset) ?? (sites.set(asset, Site.load(this.assets, asset)).get(asset) as Promise<Site>);
    const parentId = cardId === null ? null : this.iterations.getLink(cardId).parent_id;
    const parentPage = parentId === null ? chain.original : this.iterations.getLink(parentId).page;
    const [current, parent, original] = await Promise.all([
      loadSite(page),
      parentPage === null ? null : loadSite(parentPage),
      chain.original === null ? null : loadSite(chain.original),
    ]);
    return { current, parent, original };
  }
}
