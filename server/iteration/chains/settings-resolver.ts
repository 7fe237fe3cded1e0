import { refreshBrandSection } from "../../../src/core/brand/context-block";
import { omitEmptyLocks } from "../../../src/core/editing/locks";
import { AppError } from "../../../src/core/errors";
import type { Settings, SettingsEdits } from "../../../src/core/iteration/settings";
import { BUILTIN_FIX } from "../../../src/core/models";
import { getAllBlocks, getAllFonts } from "../../../src/core/workflow/document";
import type { Models } from "../../models/types";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { WorkflowStore } from "../../storage/repositories/workflows";
import type { IterationSource } from "./iteration-source";

/** Computes the settings of a new card. It throws before any call is paid for if they cannot succeed. */
export class SettingsResolver {
  constructor(
    private readonly workflows: WorkflowStore,
    private readonly assets: AssetStore,
    private readonly models: Pick<Models, "resolveModel">,
  ) {}

  resolveIteration(source: IterationSource, edits: SettingsEdits): Settings {
    return this.resolveModels(source.page, this.#applyEdits(source, edits));
  }

  /** A hand edit calls no model, so its models stay unresolved and it has no request or comments. */
  resolveManualEdit(source: IterationSource, edits: SettingsEdits): Settings {
    for (const { asset } of edits.images ?? []) this.assets.getVerifiedPath(asset);
    return { ...this.#applyEdits(source, edits), request: "", comments: [] };
  }

  resolveReview(source: IterationSource, edits: SettingsEdits): Settings {
    const context = refreshBrandSection(
      source.settings.context,
      getAllBlocks(this.workflows.get(source.chain.workflowId)),
    );
    const settings = { ...source.settings, context, ...edits };
    return { ...settings, vision_model: this.models.resolveModel(settings.vision_model, "vision") };
  }

  /** Validates `settings` for an iteration on `page`, and replaces both model names with full slugs. */
  resolveModels(page: string | null, settings: Settings): Settings {
    const { overall_goal, request, images } = settings;
    if (page === null && `${overall_goal}${request}`.trim() === "" && images.length === 0)
      throw new AppError(
        "invalid",
        "There is no page, goal, request or image to start from. Bring a page, or type a goal.",
      );
    for (const { asset } of images) this.assets.getVerifiedPath(asset);
    const code_model = this.models.resolveModel(settings.code_model, "code");
    if (page === null && code_model === BUILTIN_FIX) {
      const message = `${BUILTIN_FIX} fixes an existing page, and cannot write one from a goal. Bring a page, or connect a model in Settings and choose it as the code model.`;
      throw new AppError("no-key", message);
    }
    return { ...settings, code_model, vision_model: this.models.resolveModel(settings.vision_model, "vision") };
  }

  #applyEdits({ chain, settings }: IterationSource, edits: SettingsEdits): Settings {
    const workflow = this.workflows.get(chain.workflowId);
    const fonts = getAllFonts(workflow);
    const context = refreshBrandSection(settings.context, getAllBlocks(workflow));
    return omitEmptyLocks({ ...settings, context, fonts: fonts.length > 0 ? fonts : undefined, ...edits });
  }
}
