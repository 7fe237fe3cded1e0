import type { auditEndpoints } from "../../../src/core/api/endpoints/audits";
import { AppError } from "../../../src/core/errors";
import type { PageAudit } from "../../../src/core/iteration/page-audit";
import type { AuditService } from "../../iteration/audits/audit-service";
import { findBrandFindings } from "../../iteration/audits/brand-findings";
import type { AuditedPage, CardAudits } from "../../iteration/audits/card-audits";
import type { SourceRef } from "../../iteration/chains/iteration-source";
import { matchPagePath } from "../../iteration/pages/page-path";
import { Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { BrandKitStore } from "../../storage/repositories/brand-kits";
import type { Handlers, Waitable } from "../router";
import { isPageAsset } from "./assets";

interface Dependencies {
  assets: AssetStore;
  audits: AuditService;
  cardAudits: CardAudits;
  brandKits: BrandKitStore;
}

export function createAuditHandlers({
  assets,
  audits,
  cardAudits,
  brandKits,
}: Dependencies): Handlers<typeof auditEndpoints> {
  function toWaitable(page: AuditedPage, { signal }: Request): Waitable<PageAudit> {
    return {
      getImmediateResult: () => cardAudits.getReportWithBrand(page),
      waitForResult: () => cardAudits.waitForAudits(page, signal),
    };
  }

  async function getAudit(ref: SourceRef, path: string | undefined, request: Request): Promise<Waitable<PageAudit>> {
    const page = await cardAudits.loadPage(ref, path);
    cardAudits.scheduleAudits(page, "visible");
    return toWaitable(page, request);
  }

  async function startAudit(ref: SourceRef, path: string | undefined, request: Request): Promise<Waitable<PageAudit>> {
    const page = await cardAudits.loadPage(ref, path);
    cardAudits.requestAudits(page);
    return toWaitable(page, request);
  }

  return {
    auditAsset: async ({ assetId, body }, { req }) => {
      if (!isPageAsset(assetId))
        throw new AppError("invalid", `Asset "${assetId}" is not a page. Upload an HTML file or a zip of a site.`);
      const site = await Site.load(assets, assetId);
      const subject = { site, path: matchPagePath(site.pagePaths, body.path ?? site.entryPath) };
      const kit = typeof body.brand === "string" ? brandKits.get(body.brand).kit : body.brand;
      audits.requestAudit(subject);
      return {
        getImmediateResult: () => ({ path: subject.path, status: audits.getState(subject).status }),
        waitForResult: async () => {
          const { findings, skipped } = await audits.getAudit(subject, req.raw.signal);
          return {
            findings: kit ? [...findings, ...(await findBrandFindings(site, subject.path, kit))] : findings,
            skipped,
          };
        },
      };
    },
    getCardAudit: ({ iterationId, path }, { req }) => getAudit({ card: iterationId }, path, req.raw),
    startCardAudit: ({ iterationId, body }, { req }) => startAudit({ card: iterationId }, body.path, req.raw),
    getOriginalAudit: ({ chainId, path }, { req }) => getAudit({ chain: chainId }, path, req.raw),
    startOriginalAudit: ({ chainId, body }, { req }) => startAudit({ chain: chainId }, body.path, req.raw),
    listChainAudits: ({ chainId }) => cardAudits.listSummaries(chainId),
  };
}
