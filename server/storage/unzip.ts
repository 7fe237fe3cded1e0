import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { promisify } from "node:util";
import { crc32, inflateRaw, inflateRawSync } from "node:zlib";
import type { Entry, ZipFile } from "yauzl";
import { AppError } from "../../src/core/errors";
import { formatCount } from "../../src/core/format";
import type { SourceFile } from "../../src/core/site-files";
import { isOsMetadataPath } from "../../src/core/site-paths";

/** Far above the limit for a site, because a zip may contain `.git` and `node_modules`, which are skipped. */
const MAX_ENTRY_COUNT = 200_000;
/** Below this size, a stream or the thread pool costs more than inflating does. */
const MAX_SYNC_INFLATE_BYTES = 256 * 1024;
const FILE_TYPE_MASK = 0o170000;
const SYMBOLIC_LINK_TYPE = 0o120000;

export interface ZipEntry extends SourceFile {
  isSymbolicLink: boolean;
  /** Fails as soon as the content exceeds `bytes`, so a limit on `bytes` cannot be bypassed. */
  read(): Promise<Buffer>;
}

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b && (bytes[2] === 3 || bytes[2] === 5);
}

function normalizeEntryPath(name: string): string {
  const path = posix.normalize(name.replaceAll("\\", "/"));
  if (!/^(\/|[a-z]:|\.\.(\/|$))/i.test(path)) return path;
  throw new AppError("invalid", `The zip contains a path outside itself (${name}). Zip the folder again.`);
}

function rethrowAsDamagedZip(error: unknown): never {
  if (error instanceof AppError) throw error;
  throw new AppError("invalid", "This zip is damaged, truncated or password-protected. Zip the folder again.");
}

async function readEntry(zipBytes: Buffer, zip: ZipFile, entry: Entry): Promise<Buffer> {
  const { compressedSize, uncompressedSize, compressionMethod } = entry;
  const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  const data = zipBytes.subarray(fileDataStart, fileDataStart + compressedSize);
  const inflate = uncompressedSize <= MAX_SYNC_INFLATE_BYTES ? inflateRawSync : promisify(inflateRaw);
  const content = compressionMethod === 0 ? data : await inflate(data, { maxOutputLength: uncompressedSize || 1 });
  // The checksum also fails for an encrypted entry.
  if (content.length !== uncompressedSize || crc32(content) !== entry.crc32) throw new Error("Checksum mismatch");
  return content;
}

async function readCentralDirectory(bytes: Buffer): Promise<ZipEntry[]> {
  const { default: yauzl } = await import("yauzl");
  const zip = await yauzl.fromBufferPromise(bytes, { decodeStrings: false });
  if (zip.entryCount > MAX_ENTRY_COUNT) {
    const limit = formatCount(MAX_ENTRY_COUNT, "entry", "entries");
    throw new AppError("limit", `A zip may have at most ${limit}. Leave out what is not needed.`);
  }
  const entries: ZipEntry[] = [];
  for await (const entry of zip.eachEntry()) {
    const { fileNameRaw, generalPurposeBitFlag, extraFields, externalFileAttributes } = entry;
    // Finder writes names in UTF-8 without setting the UTF-8 flag.
    const name = isUtf8(fileNameRaw)
      ? String(fileNameRaw)
      : yauzl.getFileNameLowLevel(generalPurposeBitFlag, fileNameRaw, extraFields, false);
    entries.push({
      path: normalizeEntryPath(name),
      bytes: entry.uncompressedSize,
      isSymbolicLink: ((externalFileAttributes >>> 16) & FILE_TYPE_MASK) === SYMBOLIC_LINK_TYPE,
      read: () => readEntry(bytes, zip, entry).catch(rethrowAsDamagedZip),
    });
  }
  return entries;
}

/**
 * Lists the files of a zip without extracting them. Omits OS metadata files, and removes from the paths the one
 * directory that contains all files, if there is one.
 */
export async function listZipEntries(bytes: Buffer): Promise<ZipEntry[]> {
  const entries = (await readCentralDirectory(bytes).catch(rethrowAsDamagedZip)).filter(
    ({ path }) => !path.endsWith("/") && !isOsMetadataPath(path),
  );
  const rootDirectory = entries[0]?.path.match(/^[^/]+\//)?.[0];
  if (!rootDirectory || !entries.every(({ path }) => path.startsWith(rootDirectory))) return entries;
  return entries.map((entry) => ({ ...entry, path: entry.path.slice(rootDirectory.length) }));
}
