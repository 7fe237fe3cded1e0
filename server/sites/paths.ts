import { posix } from "node:path";
import { AppError } from "../../src/core/errors";
import { findExcludedPrefix, isPrivatePath } from "../../src/core/site-paths";

const MAX_SEGMENT_BYTES = 255;
const MAX_PATH_BYTES = 1_024;
const MAX_STEM_LENGTH = 60;

const MEDIA_KINDS = {
  font: { extensionPattern: /\.(woff2?|[ot]tf)$/i, directoryPattern: /^(web-?)?fonts?$/i, directoryName: "fonts" },
  image: {
    extensionPattern: /\.(a?png|jpe?g|webp|avif|gif|svg)$/i,
    directoryPattern: /^(images?|imgs?|pictures|pics|photos|media)$/i,
    directoryName: "images",
  },
};

/** Paths with equal keys are one file on the default file systems of macOS and Windows. */
function toPathKey(path: string): string {
  return path.normalize("NFC").toLowerCase();
}

function createPathError(path: string, reason: string): AppError {
  return new AppError("invalid", `The path ${JSON.stringify(path.slice(0, 200))} ${reason}.`);
}

/** Throws unless `path` is relative, stays inside the site, and can be written to disk. */
export function assertSafePath(path: string): void {
  const segments = path.split("/");
  // Windows ignores trailing dots and spaces, and resolves `git~1` to `.git`.
  if (/^[a-z]:|[\\\0]/i.test(path) || segments.some((segment) => /^([. ]*|\.git[. ]+|git~1)$/i.test(segment)))
    throw createPathError(path, "is not a path inside the site. Use one such as “css/site.css”");
  if (Buffer.byteLength(path) > MAX_PATH_BYTES || segments.some((name) => Buffer.byteLength(name) > MAX_SEGMENT_BYTES))
    throw createPathError(path, "is too long. Use a shorter one");
  if (findExcludedPrefix(path))
    throw createPathError(path, "is reserved for version control, caches or credentials. Use another one");
}

/** Returns `path` and each of its parent directories, which end in a slash. */
function listPrefixes(path: string): string[] {
  return [...path.matchAll(/\/|$/g)].map(({ index }) => path.slice(0, index + 1));
}

/** The files and directories of a site, indexed as a case-insensitive file system would index them. */
export class PathIndex {
  readonly #prefixes = new Set<string>();
  readonly #prefixesByKey = new Map<string, string>();

  constructor(paths: Iterable<string>) {
    for (const path of paths) this.add(path);
  }

  add(path: string): void {
    for (const prefix of listPrefixes(path)) {
      this.#prefixes.add(prefix);
      this.#prefixesByKey.set(toPathKey(prefix), prefix);
    }
  }

  /** Returns the file, or the directory if `path` ends in a slash, that equals `path` except for case. */
  find(path: string): string | undefined {
    return this.#prefixes.has(path) ? path : this.#prefixesByKey.get(toPathKey(path));
  }

  /** Throws unless a new file can be created at `path`. */
  assertAvailable(path: string): void {
    if (/[\p{Cc}\p{Cs}]/u.test(path)) throw createPathError(path, "contains a control character");
    if (isPrivatePath(path)) throw createPathError(path, "is a hidden or server-side file, which cannot be created");
    for (const prefix of listPrefixes(path)) {
      const match = this.find(prefix);
      if (match && match !== prefix)
        throw createPathError(path, `differs only in letter case from “${match}”. Use that spelling, or another name`);
      const conflict = this.find(prefix.endsWith("/") ? prefix.slice(0, -1) : `${prefix}/`);
      if (conflict) throw createPathError(path, `conflicts with “${conflict}”: one name cannot be a file and a folder`);
    }
  }
}

/** Returns the directory, with a trailing slash, in which the site keeps its files of the kind `kindName`. */
function selectMediaDirectory(
  paths: readonly string[],
  rootDirectory: string,
  kindName: keyof typeof MEDIA_KINDS,
): string {
  const { extensionPattern, directoryPattern, directoryName } = MEDIA_KINDS[kindName];
  const ownPaths = paths.filter(
    (path) => path.startsWith(rootDirectory) && !/(^|\/)(node_modules|vendors?|libs?|plugins)\//i.test(path),
  );
  const mediaPaths = ownPaths.filter(
    // An SVG among fonts is an icon font.
    (path) => extensionPattern.test(path) && (kindName === "font" || !/fonts?\//i.test(path)),
  );
  const selectMostFrequent = (directories: string[]): string | undefined => {
    const counts = new Map<string, number>();
    for (const directory of directories) counts.set(directory, (counts.get(directory) ?? 0) + 1);
    return [...counts].sort(([a, aCount], [b, bCount]) => bCount - aCount || (a < b ? -1 : 1))[0]?.[0];
  };
  const namedDirectories = mediaPaths.flatMap(
    (path) => listPrefixes(path).find((prefix) => directoryPattern.test(posix.basename(prefix))) ?? [],
  );
  const otherDirectories = mediaPaths
    .map((path) => path.replace(/[^/]*$/, ""))
    .filter((directory) => directory !== rootDirectory);
  const assetsDirectory = `${rootDirectory}assets/`;
  const parentDirectory = ownPaths.some((path) => path.startsWith(assetsDirectory)) ? assetsDirectory : rootDirectory;
  return (
    selectMostFrequent(namedDirectories) ??
    selectMostFrequent(otherDirectories) ??
    `${parentDirectory}${directoryName}/`
  );
}

/** Returns an unused path among `paths` for the image or font `asset`, derived from its file name `name`. */
export function allocateMediaPath(paths: readonly string[], rootDirectory: string, asset: string, name = ""): string {
  const kindName = MEDIA_KINDS.font.extensionPattern.test(asset) ? "font" : "image";
  const index = new PathIndex(paths);
  const preferredDirectory = selectMediaDirectory(paths, rootDirectory, kindName);
  const isFile = index.find(preferredDirectory.slice(0, -1)) !== undefined;
  const directory = isFile ? rootDirectory : (index.find(preferredDirectory) ?? preferredDirectory);
  const words = name
    .replace(/^.*[/\\]|\.[a-z0-9]{2,5}$/gi, "")
    .normalize("NFKD")
    .replace(/(?<=[a-z])\p{M}+/giu, "")
    .normalize("NFC")
    .toLowerCase()
    .match(/[\p{L}\p{N}\p{M}]+/gu);
  const slug = [...(words?.join("-") ?? "")].slice(0, MAX_STEM_LENGTH).join("").replace(/-$/, "");
  // Windows reserves device names, with any extension.
  const stem = /^(con|prn|aux|nul|com\d|lpt\d)$/.test(slug) ? `${slug}-${kindName}` : slug || kindName;
  for (let count = 1; ; count++) {
    const path = `${directory}${stem}${count > 1 ? `-${count}` : ""}${posix.extname(asset)}`;
    if (!index.find(path) && !index.find(`${path}/`)) return path;
  }
}
