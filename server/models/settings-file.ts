import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { z } from "zod";
import { AppError } from "../../src/core/errors";
import type { Variables } from "../storage/environment";
import { writeFileAtomic } from "../storage/write-file-atomic";

const fileSchema = z.record(z.string(), z.string());

/**
 * Stores the values entered in Settings under their environment variable names. All of the user's workspaces share the
 * file.
 */
export class SettingsFile {
  readonly #path: string;
  #writeQueue: Promise<unknown> = Promise.resolve();
  #cachedVariables?: Variables;

  constructor(configDir: string) {
    this.#path = join(configDir, "models.json");
  }

  get variables(): Variables {
    this.#cachedVariables ??= this.#readVariables();
    return this.#cachedVariables;
  }

  /** Clears the cache, because another studio process may have changed the file. */
  reload(): void {
    this.#cachedVariables = undefined;
  }

  /** A variable that is undefined in `changes` is removed. */
  update(changes: Variables): Promise<void> {
    const pendingWrite = this.#writeQueue.then(() => this.#writeVariables({ ...this.#readVariables(), ...changes }));
    this.#writeQueue = pendingWrite.catch(() => {});
    return pendingWrite;
  }

  async #writeVariables(variables: Variables): Promise<void> {
    try {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      await writeFileAtomic(this.#path, JSON.stringify(variables, null, 2), { flush: true, mode: 0o600 });
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw new AppError(
        "storage",
        `${this.#path} could not be written (${code}). Check its directory, or use a .env file.`,
      );
    }
    this.reload();
  }

  #readVariables(): Variables {
    if (!existsSync(this.#path)) return {};
    try {
      return fileSchema.parse(JSON.parse(legacyHookDecode(readFileSync(this.#path))));
    } catch {
      // The parser's message is omitted because it may quote API keys from the file.
      throw new AppError("storage", `${this.#path} cannot be read. Delete it, then enter your keys again in Settings.`);
    }
  }
}
