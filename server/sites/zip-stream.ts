import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { Zip, ZipDeflate, ZipPassThrough } from "fflate";
import { isTextPath } from "../../src/core/site-paths";

/** Unless an entry's `os` is Unix, `unzip` decodes its name with a DOS code page and corrupts non-ASCII characters. */
const UNIX_ENTRY_ATTRIBUTES = { os: 3, attrs: 0o100644 << 16 };
/** Compression blocks the event loop, so a larger file is stored. */
const MAX_COMPRESSED_FILE_BYTES = 2 * 1024 * 1024;
/** Small files are sent together, because each write to the socket has a fixed cost. */
const MIN_BATCH_BYTES = 256 * 1024;

export interface OutputFile {
  path: string;
  bytes: Uint8Array;
}

/** Streams a zip of `files`, reading them as the client needs them. Only text is compressed, because media already is. */
export function streamZip(files: AsyncIterator<OutputFile> | Iterator<OutputFile>): ReadableStream<Uint8Array> {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  return new ReadableStream({
    async pull(controller): Promise<void> {
      await yieldToEventLoop();
      let isFinished = false;
      for (let batchBytes = 0; batchBytes < MIN_BATCH_BYTES && !isFinished; ) {
        const { done = false, value } = await files.next();
        isFinished = done;
        if (done) zip.end();
        else batchBytes += addFile(zip, value);
      }
      controller.enqueue(Buffer.concat(chunks.splice(0)));
      if (isFinished) controller.close();
    },
  });
}

/** Returns the number of bytes that were added. */
function addFile(zip: Zip, { path, bytes }: OutputFile): number {
  const shouldCompress = isTextPath(path) && bytes.length <= MAX_COMPRESSED_FILE_BYTES;
  const entry = shouldCompress ? new ZipDeflate(path, { level: 1 }) : new ZipPassThrough(path);
  zip.add(Object.assign(entry, UNIX_ENTRY_ATTRIBUTES));
  entry.push(bytes, true);
  return path.length + bytes.length;
}
