import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { PROVIDER_LABELS, SOURCE_LABELS } from "../../src/core/models";
import { createRenderer } from "../app/renderer";
import { checkProviders } from "../models/check";
import { createModels } from "../models/models";
import { requireBrowser } from "../render/browser/find-browser";
import { ensureBrowser } from "../render/browser/install-browser";
import { AssetStore } from "../storage/assets/asset-store";
import { type AssetUse, findDamagedAssets } from "../storage/assets/damaged-assets";
import { checkDatabase } from "../storage/database";
import { type Environment, readEnvironment } from "../storage/environment";
import { readLockOwner } from "../storage/lock";
import { normalizeError } from "../storage/normalize-error";
import { resolveWorkspace, type Workspace } from "../storage/workspace";
import { createCommandClient } from "./client";
import { logProgress, stripControlCharacters } from "./terminal";

const REMEDIES: Record<AssetUse, string> = {
  upload: "Add the same file again.",
  card: "It belongs to a card: add a copy of the file, if you have one, or restore it from a backup.",
  "paid-result": "A model made it: add a copy of the file, or Run to pay for a new one.",
};

function printResult(status: "ok" | "--" | "FAILED", subject: string, message: string): void {
  console.log(`${status.padEnd(8)}${subject.padEnd(16)}${stripControlCharacters(message)}`);
  if (status === "FAILED") process.exitCode = 1;
}

/** Runs `printResults`, and prints an error that it throws as the failure of `subject`. */
async function runCheck(subject: string, printResults: () => Promise<void>): Promise<void> {
  await printResults().catch((error) => printResult("FAILED", subject, normalizeError(error).message));
}

async function checkBrowser(workspace: Workspace, environment: Environment, shouldInstall: boolean): Promise<void> {
  const browserPath = shouldInstall ? ensureBrowser(environment, logProgress) : requireBrowser(environment);
  const renderer = createRenderer(environment, new AssetStore(workspace));
  // `printPdf` is the only render method that stores no asset.
  await renderer.printPdf("<p>Burnish</p>", new AbortController().signal).finally(() => renderer.close());
  printResult("ok", "Browser", `${browserPath} renders pages`);
  const { sandboxWarning } = renderer.getStatus();
  printResult(sandboxWarning ? "--" : "ok", "Sandbox", sandboxWarning ?? "Chromium's sandbox is on");
}

/** The check is read-only: it does not create a workspace that does not exist. */
async function checkWorkspace(workspace: Workspace): Promise<void> {
  let existingAncestor = workspace.artifacts;
  while (!existsSync(existingAncestor)) existingAncestor = dirname(existingAncestor);
  accessSync(existingAncestor, constants.W_OK);
  if (!existsSync(workspace.database))
    return printResult("ok", "Workspace", `${workspace.root} will be set up on first use`);
  checkDatabase(workspace.database);
  const lockOwner = readLockOwner(workspace);
  const health =
    lockOwner &&
    (await createCommandClient(lockOwner)
      .getHealth()
      .catch(() => undefined));
  printResult(
    "ok",
    "Workspace",
    `${workspace.root} is intact${health ? `, and is being served at ${lockOwner.url}` : ""}`,
  );
  checkAssets(workspace);
}

function checkAssets(workspace: Workspace): void {
  const damagedAssets = findDamagedAssets(workspace);
  if (damagedAssets.length === 0) printResult("ok", "Files", "Every upload, card and paid result is intact");
  for (const { asset, status, use, fileName, workflowNames } of damagedAssets) {
    const location = `${fileName ? `“${fileName}” ` : ""}in “${[...workflowNames].join("”, “")}”`;
    printResult("FAILED", "File", `${asset} is ${status} (${location}). ${REMEDIES[use]}`);
  }
}

export async function runDoctorCommand({
  dir,
  installBrowser = false,
}: {
  dir: string;
  installBrowser?: boolean;
}): Promise<void> {
  const workspace = resolveWorkspace(dir);
  const environment = readEnvironment(workspace, process.env);
  await runCheck("Browser", () => checkBrowser(workspace, environment, installBrowser));
  await runCheck("Workspace", () => checkWorkspace(workspace));

  const models = createModels(environment);
  for (const { provider, source, variable, check: result } of await checkProviders(models)) {
    if (!source || !result)
      printResult("--", PROVIDER_LABELS[provider], `Not set up. Use Settings, or set ${variable}.`);
    else
      printResult(
        result.ok ? "ok" : "FAILED",
        PROVIDER_LABELS[provider],
        `From ${SOURCE_LABELS[source]}. ${result.message}`,
      );
  }
  for (const [role, { slug }] of Object.entries(models.providers.getProviderList().defaults)) {
    printResult("--", `Default ${role}`, slug ?? "None until a provider is set up.");
  }
}
