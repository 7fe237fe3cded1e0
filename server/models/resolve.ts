import { AppError } from "../../src/core/errors";
import { type ModelRole, parseSlug, toFullSlug } from "../../src/core/models";
import { findKnownModel } from "./known-models";
import { BUILTIN_MODEL_BY_ROLE, type Providers } from "./providers";

const ROLE_DESCRIPTIONS: Record<ModelRole, string> = {
  code: "write pages",
  vision: "look at images",
  text: "write text",
  image: "draw images",
};

/**
 * Resolves `setting` to a full slug for `role`. An id that is not in `KNOWN_MODELS` is accepted, because it may be a
 * newer model.
 */
export function resolveModel(providers: Providers, setting: string, role: ModelRole): string {
  const slug = setting.trim() ? toFullSlug(setting) : providers.getDefaultModel(role).slug;
  if (!slug) {
    const remedy =
      role !== "image" && providers.listConnected().includes("local")
        ? "Choose one of your local server’s models, here or as the default in Settings."
        : `Add a key for OpenAI, Gemini${role === "image" ? ", fal" : ", Anthropic"} or OpenRouter in Settings.`;
    throw new AppError("no-key", `This needs a model that can ${ROLE_DESCRIPTIONS[role]}. ${remedy}`);
  }
  const { provider, model } = parseSlug(slug);
  if (!model) throw new AppError("invalid", `“${slug}” names a provider but no model. Choose a model.`);
  const isRoleUnsupported =
    provider === "builtin"
      ? slug !== BUILTIN_MODEL_BY_ROLE[role]
      : ((provider === "local" || provider === "anthropic") && role === "image") ||
        (provider === "fal" && role !== "image") ||
        findKnownModel(slug)?.roles.includes(role) === false;
  if (isRoleUnsupported)
    throw new AppError("invalid", `${slug} cannot ${ROLE_DESCRIPTIONS[role]}. Choose another model.`);
  if (provider !== "builtin") providers.getConnection(provider);
  return slug;
}
