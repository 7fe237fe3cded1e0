import { join, relative, sep } from "node:path";
import { formatCount } from "../../../src/core/format";
import type { ListValue, Value } from "../../../src/core/values";
import type { SavedFile } from "../../../src/core/workflow/run";
import type { save, saveNodes } from "../../../src/nodes/save";
import type { Runner, RunnerMap } from "../../engine/runner";
import type { ImageFile } from "../../images/encode";
import { generateAlternativeNames, sanitizeFileStem } from "../../images/file-names";
import { loadPage } from "../../sites/site";
import type { Workspace } from "../../storage/workspace";
import { writeFileAtomic } from "../../storage/write-file-atomic";
import { resolveNameConflicts } from "./name-conflicts";
import { nameItems, type SaveStep } from "./names";
import { writeSiteDirectory } from "./write-site";

export function createSaveRunners(workspace: Pick<Workspace, "root" | "exports">): RunnerMap<typeof saveNodes> {
  const runSave: Runner<typeof save> = async (step) => {
    const { identity, signal } = step;
    const items = nameItems(step);
    const outputDirectory = join(workspace.exports, getOutputDirectoryName(identity));

    const files: SavedFile[] = [];
    for (const { value, shortName, fullName } of items) {
      if (!value) continue;
      signal.throwIfAborted();
      const alternativeNames = generateAlternativeNames(fullName);
      const getNextName = (): string => join(outputDirectory, alternativeNames.next().value);
      const file = await writeValue(step, value, join(outputDirectory, shortName), getNextName);
      files.push({ ...file, path: relative(workspace.root, file.path).replaceAll(sep, "/") });
    }
    const failedCount = items.length - files.length;
    const flags =
      failedCount > 0 ? [`${formatCount(failedCount, "item")} had failed, and could not be saved.`] : undefined;
    return { outputs: {}, details: { files, flags } };
  };

  runSave.finalizeSteps = (steps) => resolveNameConflicts(workspace.root, steps);
  return { save: runSave };
}

/**
 * The name sorts by workflow, then by local start time. The `runId` suffix separates runs started in the same second.
 */
function getOutputDirectoryName({ workflowName, runId, runStartedAt }: SaveStep["identity"]): string {
  const time = new Date(runStartedAt).toLocaleString("sv").replaceAll(":", ".");
  return `${sanitizeFileStem(workflowName) || "Untitled"} ${time} ${runId.slice(-4)}`;
}

/** Writes `value` at `name` plus its extension, or else at the first unused `getNextName()`. A site is a directory. */
async function writeValue(
  { tools: { assets, images }, fonts, signal }: SaveStep,
  value: Exclude<Value, ListValue>,
  name: string,
  getNextName: () => string,
): Promise<SavedFile> {
  async function writeFile(asset: string, { bytes, extension }: ImageFile): Promise<SavedFile> {
    const getNextPath = (): string => `${getNextName()}.${extension}`;
    const path = await writeFileAtomic(`${name}.${extension}`, bytes, { flush: true, getNextPath });
    return { path, bytes: bytes.length, asset };
  }

  if (value.type === "image") return writeFile(value.asset, await images.toExport(value.asset));
  if (value.type !== "page") {
    const [text, extension] =
      value.type === "text" ? [value.text, "txt"] : [`${JSON.stringify(value.data, null, 2)}\n`, "json"];
    const bytes = Buffer.from(text);
    return writeFile(await assets.put(bytes, extension), { bytes, extension });
  }

  const [{ exportHtml }, { addWorkflowFonts }] = await Promise.all([
    import("../../sites/export"),
    import("../../sites/workflow-fonts"),
  ]);
  const inputPage = await loadPage(assets, value.asset);
  const page = await addWorkflowFonts(inputPage, fonts);
  const { site } = page;
  // The inlined file is not stored, because a download can recreate it from the page's asset.
  const asset = page === inputPage ? value.asset : await site.save();
  if (site.isStandalone) return writeFile(asset, { bytes: await exportHtml(page), extension: "html" });
  const totalBytes = [...site.files.values()].reduce((sum, { bytes }) => sum + bytes, 0);
  return { path: await writeSiteDirectory(site, name, getNextName, signal), bytes: totalBytes, asset };
}
