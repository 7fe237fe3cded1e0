import { AppError, toErrorInfo } from "../../core/errors";
import { formatCount, formatNames } from "../../core/format";
import { LIMITS } from "../../core/limits";
import { fontSchema } from "../../core/values";
import { type Point, workflowSchema } from "../../core/workflow/document";
import { getFieldHints } from "../../core/workflow/fields";
import { showErrorToast, showToast } from "../../ui/toast";
import { editWorkflow, useDocument } from "../document/document";
import { createNodeId, createRandomId } from "../document/ids";
import { insertWorkflow } from "../document/insert";
import { selectNodes } from "../session/view";
import { getRootDirectory, sortByPath } from "./directories";
import { type ImportedFile, readFile } from "./read-file";
import { isSite, showUploadWarnings, zipSite } from "./site";

/** Files that were read and uploaded, and are not yet in a workflow. */
export interface ImportedFiles {
  items: ImportedFile[];
  directoryName?: string;
}

const MAX_ERROR_TOASTS = 3;

/** Shows an error for each file that is rejected, and returns the other files. */
async function readFiles(files: File[]): Promise<ImportedFile[]> {
  const fileNamesByError = new Map<string, string[]>();
  const results = await Promise.all(
    files.map((file) =>
      readFile(file).catch((error) => {
        const { message } = toErrorInfo(error);
        fileNamesByError.set(message, [...(fileNamesByError.get(message) ?? []), file.name]);
        return [];
      }),
    ),
  );
  for (const [message, fileNames] of [...fileNamesByError].slice(0, MAX_ERROR_TOASTS)) {
    const nameList = formatNames(fileNames);
    showErrorToast(new AppError("invalid", message.includes(nameList) ? message : `${nameList}: ${message}`));
  }
  const otherFileNames = [...fileNamesByError.values()].slice(MAX_ERROR_TOASTS).flat();
  if (otherFileNames.length > 0) showErrorToast(new AppError("invalid", `Left out: ${formatNames(otherFileNames)}.`));
  return results.flat();
}

/** Returns a toast action that sets `family` on all nodes whose `font` is empty, or undefined if there are none. */
function createApplyFontAction(family: string): { label: string; onClick(): void } | undefined {
  const nodesWithoutFont = [...useDocument.getState().graph.nodes.values()].filter(
    ({ definition, params }) =>
      definition && params.font === "" && getFieldHints(definition.params).some(([, hint]) => hint.widget === "font"),
  );
  const [firstNode, secondNode] = nodesWithoutFont;
  if (!firstNode) return undefined;
  return {
    label: `Use it in ${secondNode ? `${nodesWithoutFont.length} nodes` : firstNode.title}`,
    onClick: () =>
      editWorkflow(({ nodes }) => ({
        nodes: nodes.map((node) =>
          nodesWithoutFont.some(({ id }) => id === node.id) ? { ...node, data: { ...node.data, font: family } } : node,
        ),
      })),
  };
}

/** Inserts an input node for each file as one undoable edit. A page also gets an Iterate node with `goal`. */
export function insertFiles({ items, directoryName }: ImportedFiles, position: Point | undefined, goal: string): void {
  const gesture = createRandomId();
  const subgraph = workflowSchema.parse({
    name: directoryName ?? items[0]?.name.replace(/\.\w+$/, ""),
    nodes: [],
    edges: [],
  });
  function addNode(type: string, title: string | undefined, data: Record<string, unknown>): string {
    const id = createNodeId(type, { nodes: [...useDocument.getState().workflow.nodes, ...subgraph.nodes] });
    subgraph.nodes.push({ id, type, title, data });
    return id;
  }

  const assets = items.flatMap((item) => (item.type === "image" ? { asset: item.asset, name: item.name } : []));
  if (assets.length > 0)
    addNode("input-image", assets.length > 1 ? (directoryName ?? "Images") : assets[0]?.name, { assets });
  for (const item of items) {
    if (item.type === "text") addNode("input-text", item.name, { text: item.text });
    if (item.type === "list") addNode("input-list", item.name, { items: item.items });
    if (item.type === "layout") addNode("input-page", item.name, { asset: { asset: item.asset, name: item.name } });
    if (item.type === "font") subgraph.fonts.push(fontSchema.parse(item));
    if (item.type === "page") {
      const source = addNode("input-page", item.name, { asset: { asset: item.asset, name: item.name } });
      const target = addNode("iterate", undefined, goal ? { overall_goal: goal } : {});
      subgraph.edges.push({ source, target, targetHandle: "page" });
      showUploadWarnings(item);
    }
  }
  const families = [...new Set(subgraph.fonts.map(({ family }) => family))];
  if (families[0]) {
    const action = families[1] ? undefined : createApplyFontAction(families[0]);
    showToast(`Added ${formatNames(families)} to this workflow’s fonts.`, action);
  }

  const hasContent = subgraph.nodes.length + subgraph.fonts.length > 0;
  const nodeIds = hasContent ? insertWorkflow(subgraph, { position }, gesture) : [];
  // For a single page, select only its Iterate node, because the user enters the goal next.
  if (subgraph.edges.length === 1 && nodeIds.length === 2) selectNodes(nodeIds.slice(1));
  let unusedPosition = nodeIds.length === 0 ? position : undefined;
  for (const item of items.filter((item) => item.type === "workflow")) {
    insertWorkflow(item.workflow, { position: unusedPosition }, gesture);
    unusedPosition = undefined;
  }
}

/** Reads and uploads `selectedFiles`. A site is uploaded as one zip. */
export async function importFiles(selectedFiles: File[]): Promise<ImportedFiles> {
  const sortedFiles = sortByPath(selectedFiles);
  if (sortedFiles.length === 0) throw new AppError("invalid", "There is nothing in that folder.");
  const files = (await isSite(sortedFiles)) ? [await zipSite(selectedFiles)] : sortedFiles;
  if (files.length > LIMITS.items) {
    throw new AppError(
      "limit",
      `Cannot import ${formatCount(files.length, "file")}: the maximum for a list is ${formatCount(LIMITS.items, "item")}. Import them in several batches.`,
    );
  }
  return { items: await readFiles(files), directoryName: getRootDirectory(files[0]) };
}
