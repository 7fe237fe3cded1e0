import { type SourceFile, selectSiteFiles } from "../../core/site-files";
import { isOsMetadataPath } from "../../core/site-paths";

const HIDDEN_PATH_PATTERN = /(^|\/)(\.[^/]*|node_modules)(\/|$)/i;
const PLACEHOLDER_NAME = ".skipped";

export type SelectedFile = SourceFile & { file: File };

export function getRelativePath(file: File): string {
  return file.webkitRelativePath || file.name;
}

export function getRootDirectory(file: File | undefined): string | undefined {
  return file?.webkitRelativePath.split("/")[0] || undefined;
}

export function toSelectedFile(file: File, path = getRelativePath(file)): SelectedFile {
  return { file, path, bytes: file.size, read: async () => new Uint8Array(await file.arrayBuffer()) };
}

/** Sorts `files` by path in natural order, and omits hidden files and packages. */
export function sortByPath(files: File[]): File[] {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const isHidden = (path: string): boolean => HIDDEN_PATH_PATTERN.test(path) || isOsMetadataPath(path);
  return files
    .filter((file) => ![file.name, getRelativePath(file)].some(isHidden))
    .sort((a, b) => compare(getRelativePath(a), getRelativePath(b)));
}

function setRelativePath(file: File, path: string): File {
  return Object.defineProperty(file, "webkitRelativePath", { value: path });
}

async function listDirectory(
  directory: FileSystemDirectoryEntry,
  isSkipped: (path: string) => boolean,
): Promise<SelectedFile[]> {
  const reader = directory.createReader();
  const files: SelectedFile[][] = [];
  // `readEntries` returns at most 100 entries per call.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files.flat();
    const pendingFiles = entries.map(async (entry) => {
      const path = entry.fullPath.slice(1);
      if (isSkipped(entry.isDirectory ? `${path}/` : path)) return [];
      if (entry.isDirectory) return listDirectory(entry as FileSystemDirectoryEntry, isSkipped);
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      return [toSelectedFile(setRelativePath(file, path))];
    });
    files.push(...(await Promise.all(pendingFiles)));
  }
}

/**
 * Returns the files under `directory`. A path that no site includes, such as `.git/`, is not traversed, and is
 * represented by one empty file, so that the import can report it.
 */
export async function readDirectory(directory: FileSystemDirectoryEntry): Promise<File[]> {
  const { files, skipped } = await selectSiteFiles((isSkipped) => listDirectory(directory, isSkipped));
  const placeholders = skipped.map((path) =>
    setRelativePath(new File([], PLACEHOLDER_NAME), path.replace(/\/$/, `/${PLACEHOLDER_NAME}`)),
  );
  return [...files.map(({ file }) => file), ...placeholders];
}
