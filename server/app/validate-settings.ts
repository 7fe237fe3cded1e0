import { AppError } from "../../src/core/errors";
import { findClosestName } from "../../src/core/name-matching";
import { suggestKey } from "../../src/core/parse";
import { PROVIDER_VARIABLES } from "../models/connection";
import { DEFAULT_MODEL_VARIABLES } from "../models/providers";
import { SettingsFile } from "../models/settings-file";
import type { Environment } from "../storage/environment";

const MODEL_VARIABLES = [
  ...Object.values(PROVIDER_VARIABLES).flatMap(({ key, address }) => [key, address]),
  ...Object.values(DEFAULT_MODEL_VARIABLES),
];
const ALL_VARIABLES = [
  ...MODEL_VARIABLES,
  "BURNISH_AUDIT",
  "BURNISH_BROWSER",
  "BURNISH_PAGE_NETWORK",
  "BURNISH_PREVIEW_URL",
  "BURNISH_TOKEN",
];

function readSettingsNames(configDir: string): string[] {
  try {
    return Object.keys(new SettingsFile(configDir).variables);
  } catch {
    // A damaged file is reported by Settings, and must not prevent the built-in models from working.
    return [];
  }
}

/** Other programs may share `.env`, so a name counts only if it has Burnish's prefix or misspells an unset variable. */
function isIntendedForBurnish(name: string, { file }: Environment): boolean {
  const unsetVariables = ALL_VARIABLES.filter((variable) => !(variable in file));
  return /^(BURNISH|VIBES)_/.test(name) || findClosestName(name, unsetVariables) !== undefined;
}

function assertKnownNames(fileName: string, names: string[], validNames: string[]): void {
  const unknownName = names.find((name) => !validNames.includes(name));
  if (unknownName === undefined) return;
  // An API key that was pasted in place of a name must not be printed.
  const label = /^[a-z_ ]+\d?$/i.test(unknownName) ? `“${unknownName}”` : "name";
  throw new AppError("invalid", `Unknown variable ${label} in ${fileName}. ${suggestKey(unknownName, validNames)}`);
}

/** Throws if `.env` or `models.json` sets a variable that would be ignored. */
export function validateSettings(environment: Environment): void {
  const envNames = Object.keys(environment.file).filter((name) => isIntendedForBurnish(name, environment));
  assertKnownNames(".env", envNames, ALL_VARIABLES);
  assertKnownNames(
    `models.json in ${environment.configDir}`,
    readSettingsNames(environment.configDir),
    MODEL_VARIABLES,
  );
}
