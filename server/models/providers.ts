import { AppError } from "../../src/core/errors";
import {
  BUILTIN_AUDIT,
  BUILTIN_FIX,
  type DefaultModel,
  isBuiltin,
  type ModelRole,
  type ProviderList,
  type ProviderState,
  SERVICES,
  type Service,
  SOURCE_LABELS,
  toFullSlug,
} from "../../src/core/models";
import type { Environment, Variables } from "../storage/environment";
import {
  type ConfigSources,
  type Connection,
  findConfigSource,
  findConnection,
  getPrimaryVariable,
  PROVIDER_VARIABLES,
  VENDOR_ADDRESSES,
} from "./connection";
import { DEFAULT_MODELS } from "./known-models";
import { SettingsFile } from "./settings-file";

export const DEFAULT_MODEL_VARIABLES: Record<ModelRole, string> = {
  code: "VIBES_CODE_MODEL",
  vision: "VIBES_VISION_MODEL",
  text: "BURNISH_TEXT_MODEL",
  image: "BURNISH_IMAGE_MODEL",
};

export const BUILTIN_MODEL_BY_ROLE: Partial<Record<ModelRole, string>> = { code: BUILTIN_FIX, vision: BUILTIN_AUDIT };

/** Manages the provider configuration and the default model for each role. */
export class Providers {
  readonly #settings: SettingsFile;

  constructor(private readonly environment: Environment) {
    this.#settings = new SettingsFile(environment.configDir);
  }

  /** Throws if the configuration of `provider` is missing or invalid. */
  getConnection(provider: Service): Connection {
    return findConnection(provider, this.#getConfigSources());
  }

  listConnected(): Service[] {
    return SERVICES.map((provider) => this.#getState(provider))
      .filter(({ source, problem }) => source && !problem)
      .map(({ provider }) => provider);
  }

  getDefaultModel(role: ModelRole): DefaultModel {
    const sources = this.#getConfigSources();
    const variable = DEFAULT_MODEL_VARIABLES[role];
    const configSource = findConfigSource(variable, sources);
    if (configSource) return { slug: toFullSlug(configSource[1][variable] ?? ""), source: configSource[0], variable };
    const codeDefault = role === "text" ? this.getDefaultModel("code") : undefined;
    if (codeDefault?.source && codeDefault.slug && !isBuiltin(codeDefault.slug))
      return { slug: codeDefault.slug, source: null };
    // A misconfigured provider is not skipped, so that its error is shown instead of another model being used.
    const firstProvider = SERVICES.find(
      (provider) => DEFAULT_MODELS[provider]?.[role] && findConfigSource(getPrimaryVariable(provider), sources),
    );
    return {
      slug: firstProvider
        ? `${firstProvider}:${DEFAULT_MODELS[firstProvider]?.[role]}`
        : (BUILTIN_MODEL_BY_ROLE[role] ?? null),
      source: null,
    };
  }

  getProviderList(): ProviderList {
    this.#settings.reload();
    return {
      providers: SERVICES.map((provider) => this.#getState(provider)),
      defaults: mapRoles((role) => this.getDefaultModel(role)),
    };
  }

  /** Replaces `key` and `address` together, so that the old key is never sent to a new address. */
  async saveProvider(provider: Service, { key, address }: { key?: string; address?: string }): Promise<void> {
    const changes: Variables = {
      [PROVIDER_VARIABLES[provider].key]: key,
      [PROVIDER_VARIABLES[provider].address]: address,
    };
    this.#assertNotSetExternally(getPrimaryVariable(provider));
    if (!changes[getPrimaryVariable(provider)]) {
      throw new AppError("invalid", provider === "local" ? "Enter the server’s address." : "Enter the key.");
    }
    findConnection(provider, [...this.#getExternalSources(), ["settings", changes]]);
    await this.#settings.update(changes);
  }

  removeProvider(provider: Service): Promise<void> {
    this.#assertNotSetExternally(getPrimaryVariable(provider));
    return this.#settings.update({
      [PROVIDER_VARIABLES[provider].key]: undefined,
      [PROVIDER_VARIABLES[provider].address]: undefined,
    });
  }

  /** An empty `slug` clears the setting, so that the default is derived from the connected providers. */
  setDefaultModel(role: ModelRole, slug: string): Promise<void> {
    this.#assertNotSetExternally(DEFAULT_MODEL_VARIABLES[role]);
    return this.#settings.update({ [DEFAULT_MODEL_VARIABLES[role]]: slug || undefined });
  }

  #assertNotSetExternally(name: string): void {
    const configSource = findConfigSource(name, this.#getExternalSources());
    if (!configSource) return;
    throw new AppError(
      "conflict",
      `${name} is set in ${SOURCE_LABELS[configSource[0]]}. Change it there and start Burnish again.`,
    );
  }

  #getState(provider: Service): ProviderState {
    const variable = getPrimaryVariable(provider);
    const state = { provider, variable, source: findConfigSource(variable, this.#getConfigSources())?.[0] ?? null };
    if (!state.source) return state;
    try {
      const { address } = this.getConnection(provider);
      return address === VENDOR_ADDRESSES[provider] ? state : { ...state, address };
    } catch (error) {
      return { ...state, problem: (error as AppError).message };
    }
  }

  #getExternalSources(): ConfigSources {
    return [
      ["environment", this.environment.process],
      ["file", this.environment.file],
    ];
  }

  #getConfigSources(): ConfigSources {
    return [...this.#getExternalSources(), ["settings", this.#settings.variables]];
  }
}

export function mapRoles<T>(getValue: (role: ModelRole) => T): Record<ModelRole, T> {
  return { code: getValue("code"), vision: getValue("vision"), text: getValue("text"), image: getValue("image") };
}
