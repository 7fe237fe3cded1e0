import stubbornFs from "stubborn-fs";

/** On Windows, antivirus software and the search indexer briefly lock a file that was just written. */
export const renameFile: (from: string, to: string) => void = stubbornFs.retry.renameSync({
  timeout: process.platform === "win32" ? 2_000 : 0,
});
