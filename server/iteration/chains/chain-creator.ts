import { AppError } from "../../../src/core/errors";
import { DEFAULT_SETTINGS, type SettingsEdits } from "../../../src/core/iteration/settings";
import { isSiteAsset } from "../../../src/core/site-paths";
import { type Workflow, workflowSchema } from "../../../src/core/workflow/document";
import { createExcerpt } from "../../models/text-format";
import { Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { Database } from "../../storage/database";
import type { ChainStore } from "../../storage/repositories/chains";
import type { WorkflowStore } from "../../storage/repositories/workflows";
import { resolvePagePath } from "../pages/page-path";
import { readPageTitle } from "../pages/page-title";
import type { SettingsResolver } from "./settings-resolver";

const ITERATE_NODE_ID = "iterate";
const MAX_NAME_LENGTH = 60;

/** The page that a chain starts from: its source, or the asset of a page value. With neither, it starts from a goal. */
interface ChainStart {
  html?: string | null;
  page?: string;
  path?: string;
}

/** Creates a chain that has no workflow yet, together with a workflow that displays it. */
export class ChainCreator {
  constructor(
    private readonly db: Database,
    private readonly workflows: WorkflowStore,
    private readonly chains: ChainStore,
    private readonly assets: AssetStore,
    private readonly settingsResolver: SettingsResolver,
  ) {}

  /** Returns the id of a chain with no cards. If its first iteration could not start, throws and creates nothing. */
  async createChain(start: ChainStart, edits: SettingsEdits, name?: string): Promise<string> {
    const settings = { ...DEFAULT_SETTINGS, ...edits };
    const original = await this.#resolveOriginal(start);
    const originalPath = await resolvePagePath(this.assets, original, start.path);
    const title = original === null ? "" : await readPageTitle(await Site.load(this.assets, original), originalPath);
    const workflowName = name ?? (createExcerpt(title || settings.overall_goal, MAX_NAME_LENGTH) || "Untitled page");
    this.settingsResolver.resolveModels(original, settings);
    return this.db.transaction(() => {
      const workflow = this.workflows.create(buildWorkflow(workflowName, original, start.path && originalPath, edits));
      const slot = { workflowId: workflow.id, nodeId: ITERATE_NODE_ID, item: "", path: [] };
      return this.chains.create(slot, { settings, original, originalPath, key: null }).id;
    });
  }

  async #resolveOriginal({ html, page }: ChainStart): Promise<string | null> {
    if (page === undefined) return html?.trim() ? this.assets.putPage(html) : null;
    if (html?.trim()) throw new AppError("invalid", 'The request has both "html" and "page". Send only one of them.');
    if (isSiteAsset(page) || page.endsWith(".html")) return page;
    throw new AppError("invalid", `Invalid "page": “${page}” is not a page or a site. Upload one with POST /assets.`);
  }
}

/** Builds a workflow with an Iterate node and, unless `page` is null, an input node that is wired to it. */
function buildWorkflow(name: string, page: string | null, path: string | undefined, edits: SettingsEdits): Workflow {
  const { context = [], images, request, comments, fonts, locks, lost_attempts, ...nodeParams } = edits;
  const escapeVariables = (text: string | undefined): string | undefined => text?.replaceAll("{{", "\\{{");
  const data = {
    ...nodeParams,
    ...(path && { path: escapeVariables(path) }),
    overall_goal: escapeVariables(nodeParams.overall_goal),
    code_instructions: escapeVariables(nodeParams.code_instructions),
    vision_instructions: escapeVariables(nodeParams.vision_instructions),
  };
  const iterateNode = { id: ITERATE_NODE_ID, type: "iterate", data };
  return workflowSchema.parse({
    name,
    fonts,
    context: { blocks: Object.fromEntries(context.map((section, index) => [`block${index + 1}`, section])) },
    nodes: page === null ? [iterateNode] : [{ id: "page", type: "input-page", data: { asset: page } }, iterateNode],
    edges:
      page === null ? [] : [{ source: "page", sourceHandle: "output", target: ITERATE_NODE_ID, targetHandle: "page" }],
  });
}
