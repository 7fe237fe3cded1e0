import { z } from "zod";
import { auditSchema } from "../../audit";
import { brandKitSchema } from "../../brand/kit";
import { auditStatusSchema, auditSummarySchema, pageAuditSchema } from "../../iteration/page-audit";
import { pagePathSchema } from "../../iteration/pages";
import type { EndpointTable } from "../endpoint";

const chainParams = { chainId: z.string() };
const iterationParams = { iterationId: z.string() };
const path = pagePathSchema.optional().describe("The page. It defaults to the one that the card or chain is on.");

const GET_AUDIT = {
  method: "GET",
  description:
    "Unless `BURNISH_AUDIT` is `on-request`, it queues the audits that are missing: of this page, of its parent and of the Original. An `audit` event follows each change of status. With `?wait=true`, it responds when none of them is queued or running. If the workflow has a brand kit, `problems` includes the `off-brand` findings.",
  query: { path },
  response: pageAuditSchema,
  canWait: true,
} as const;
const START_AUDIT = {
  method: "POST",
  description: "It also repeats an audit that failed, or in which a check was skipped.",
  body: z.strictObject({ path }),
  response: pageAuditSchema,
  canWait: true,
} as const;

export const auditEndpoints = {
  auditAsset: {
    method: "POST",
    path: "/assets/:assetId/audit",
    summary: "Audits one page of a page or site, at every width and in every state.",
    description:
      "`skipped` names each check that did not finish, and why. The result is stored by the files that the page loaded, so the same page is audited once. See [The audit](audit.md).",
    params: { assetId: z.string() },
    body: z.strictObject({
      path: pagePathSchema.optional().describe("The page. It defaults to the entry page."),
      brand: z
        .union([z.string(), brandKitSchema])
        .optional()
        .describe("A brand kit or its id. It adds the `off-brand` findings."),
    }),
    response: auditSchema,
    acceptedResponse: z.object({ path: z.string(), status: auditStatusSchema }),
  },
  getCardAudit: {
    ...GET_AUDIT,
    path: "/iterations/:iterationId/audit",
    summary: "Returns the audit of one page of the card, with each finding marked as new or inherited.",
    params: iterationParams,
  },
  startCardAudit: {
    ...START_AUDIT,
    path: "/iterations/:iterationId/audit",
    summary: "Audits one page of the card, and the earlier versions that it is compared with.",
    params: iterationParams,
  },
  getOriginalAudit: {
    ...GET_AUDIT,
    path: "/chains/:chainId/audit",
    summary: "Returns the audit of one page of the Original.",
    params: chainParams,
  },
  startOriginalAudit: {
    ...START_AUDIT,
    path: "/chains/:chainId/audit",
    summary: "Audits one page of the Original.",
    params: chainParams,
  },
  listChainAudits: {
    method: "GET",
    path: "/chains/:chainId/audits",
    summary: "Returns the counts of the audit of each active card, by its id.",
    description: "The chain's own id stands for the Original.",
    params: chainParams,
    response: z.record(z.string(), auditSummarySchema),
  },
} as const satisfies EndpointTable;
