import { basename } from "node:path";
import type { Audit } from "../../src/core/audit";
import { BRAND_LIMITS, type BrandKit } from "../../src/core/brand/kit";
import { AppError } from "../../src/core/errors";
import { formatCount } from "../../src/core/format";
import { describeFindings } from "../../src/core/iteration/describe-finding";
import { type ServerConnection, withConnection } from "./connection";
import { getPageFileName, importInput, resolvePageOption } from "./input-site";
import { readLocalFile, rethrowAsUsageError } from "./local-files";
import { logProgress, showStatus, stripControlCharacters, UsageError } from "./terminal";

interface AuditOptions {
  dir: string;
  page?: string;
  maxPages?: number;
  brand?: string;
  json?: boolean;
}

function formatPageReport(path: string, { findings, skipped }: Audit): string {
  const reasons = [...new Set(skipped.map(({ reason }) => reason))];
  const skippedLines = reasons.map((reason) => {
    const checks = skipped.filter((entry) => entry.reason === reason).map(({ check }) => check);
    return `Not checked (${checks.join(", ")}): ${reason}`;
  });
  const outcome = [
    (findings.length > 0 || skipped.length === 0) &&
      (findings.length > 0 ? formatCount(findings.length, "problem") : "no problems"),
    skipped.length > 0 && "not checked in full",
  ];
  const lines = [...describeFindings(findings), ...skippedLines].map((line) => `  - ${line.replaceAll("\n", " ")}`);
  return stripControlCharacters([`${path}: ${outcome.filter(Boolean).join(", ")}`, ...lines].join("\n"));
}

async function readBrandOption({ api }: ServerConnection, path: string): Promise<BrandKit> {
  const body = await readLocalFile(path, BRAND_LIMITS.pdfBytes);
  const { kit, warnings } = await rethrowAsUsageError(api.readBrandFile({ name: basename(path), body }), path);
  for (const warning of warnings) logProgress(`${path}: ${warning}`);
  if (kit.colors.length + kit.fonts.length === 0)
    throw new UsageError(`--brand is ${path}, which has no colours or fonts to compare the page with.`);
  logProgress(
    `${path}: comparing with ${formatCount(kit.colors.length, "colour")} and ${formatCount(kit.fonts.length, "font")}.`,
  );
  return kit;
}

async function auditPage(
  connection: ServerConnection,
  assetId: string,
  path: string,
  brand?: BrandKit,
): Promise<Audit> {
  const { api, interruptSignal } = connection;
  return api.auditAsset({ assetId, body: { path, brand }, wait: true }, { signal: interruptSignal }).catch((error) => {
    throw interruptSignal.aborted
      ? new AppError("cancelled", "The audit was stopped. Finished pages are kept.")
      : error;
  });
}

export async function runAuditCommand(source: string, options: AuditOptions): Promise<void> {
  await withConnection(options.dir, async (connection) => {
    const brand = options.brand === undefined ? undefined : await readBrandOption(connection, options.brand);
    const site = await importInput(connection, source, options);
    const paths =
      options.page === undefined ? site.pages : [resolvePageOption(site, source, options.page) ?? site.path];
    const pages: (Audit & { path: string })[] = [];
    for (const [index, path] of paths.entries()) {
      showStatus(`Auditing ${path} (${index + 1} of ${paths.length})`);
      const audit = await auditPage(connection, site.asset, path, brand);
      pages.push({ path, ...audit });
      showStatus("");
      if (!options.json) console.log(formatPageReport(getPageFileName(source, site.asset) ?? path, audit));
    }
    const findings = pages.flatMap((page) => page.findings);
    const skipped = pages.flatMap(({ path, skipped }) => skipped.map((entry) => ({ path, ...entry })));
    if (options.json) console.log(JSON.stringify({ pages: paths, findings, skipped }, null, 2));
    if (findings.length > 0 || skipped.length > 0) process.exitCode = 1;
  });
}
