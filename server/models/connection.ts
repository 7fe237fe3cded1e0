import { AppError } from "../../src/core/errors";
import { type ConfigSource, PROVIDER_LABELS, type Service, SOURCE_LABELS } from "../../src/core/models";
import type { Variables } from "../storage/environment";

export interface Connection {
  provider: Service;
  source: ConfigSource;
  address: string;
  /** Optional for a local server. */
  key?: string;
}

/** The configuration sources and their variables, in order of precedence. */
export type ConfigSources = [ConfigSource, Variables][];

export const PROVIDER_VARIABLES: Record<Service, { key: string; address: string }> = {
  openai: { key: "OPENAI_API_KEY", address: "OPENAI_BASE_URL" },
  gemini: { key: "GEMINI_API_KEY", address: "GOOGLE_GEMINI_BASE_URL" },
  openrouter: { key: "OPENROUTER_API_KEY", address: "OPENROUTER_BASE_URL" },
  anthropic: { key: "ANTHROPIC_API_KEY", address: "ANTHROPIC_BASE_URL" },
  fal: { key: "FAL_KEY", address: "FAL_BASE_URL" },
  local: { key: "BURNISH_LOCAL_KEY", address: "BURNISH_LOCAL_URL" },
};

export const VENDOR_ADDRESSES: Partial<Record<Service, string>> = {
  openai: "https://api.openai.com/v1",
  gemini: "https://generativelanguage.googleapis.com",
  openrouter: "https://openrouter.ai/api/v1",
  anthropic: "https://api.anthropic.com",
  fal: "https://queue.fal.run",
};

/** Returns the name of the variable that must be set for `provider` to be configured. */
export function getPrimaryVariable(provider: Service): string {
  return PROVIDER_VARIABLES[provider][provider === "local" ? "address" : "key"];
}

export function findConfigSource(name: string, sources: ConfigSources): ConfigSources[number] | undefined {
  return sources.find(([, variables]) => variables[name]?.trim());
}

/**
 * Reads the key and the address of `provider` from the same source, so that an untrusted `.env` file cannot redirect a
 * key from another source.
 */
export function findConnection(provider: Service, sources: ConfigSources): Connection {
  const variableNames = PROVIDER_VARIABLES[provider];
  const configSource = findConfigSource(getPrimaryVariable(provider), sources);
  if (!configSource) throw createNotConnectedError(provider);
  const [source, variables] = configSource;
  const key = variables[variableNames.key]?.trim() || undefined;
  const customAddress = variables[variableNames.address]?.trim();
  if (key && !/^[\x21-\x7e]+$/.test(key)) {
    throw new AppError(
      "no-key",
      `The key in ${SOURCE_LABELS[source]} holds a space or a stray character. Copy it again.`,
    );
  }
  const addressSource = !customAddress && findConfigSource(variableNames.address, sources);
  // Falling back to the vendor's address would bypass the configured gateway.
  if (addressSource) {
    throw new AppError(
      "no-key",
      `${variableNames.address} is set in ${SOURCE_LABELS[addressSource[0]]}, but the key in ${SOURCE_LABELS[source]}. ` +
        "A key goes only to an address set in the same place: set both together, or remove the address.",
    );
  }
  return {
    provider,
    source,
    key,
    address: normalizeAddress(provider, customAddress || (VENDOR_ADDRESSES[provider] ?? "")),
  };
}

/** Normalizes `address`, which may lack a scheme or an API version, or include an endpoint path. */
function normalizeAddress(provider: Service, address: string): string {
  const absoluteUrl = address.includes("://") ? address : `${provider === "local" ? "http" : "https"}://${address}`;
  const url = URL.canParse(absoluteUrl) ? new URL(absoluteUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new AppError(
      "no-key",
      `The address for ${PROVIDER_LABELS[provider]} is not a plain web address. Write it like http://localhost:11434/v1.`,
    );
  }
  const path = url.pathname.replace(/\/+$/, "").replace(/\/(chat\/completions|responses|messages|models)$/, "");
  if (provider === "fal") return url.origin + path;
  // These SDKs add the version themselves.
  if (provider === "gemini" || provider === "anthropic") return url.origin + path.replace(/\/v1(beta)?$/, "");
  return url.origin + (path || (provider === "openrouter" ? "/api/v1" : "/v1"));
}

function createNotConnectedError(provider: Service): AppError {
  const messagePrefix =
    provider === "local"
      ? "No local server is connected. Add its address"
      : `${PROVIDER_LABELS[provider]} has no key. Add one`;
  return new AppError(
    "no-key",
    `${messagePrefix} in Settings or as ${getPrimaryVariable(provider)}, or choose another model.`,
  );
}
