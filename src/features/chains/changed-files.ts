import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { queries } from "../../editor/queries/queries";

interface FileVersion {
  asset: string;
  bytes: number;
}

export interface ChangedFile {
  path: string;
  status: "new" | "edited" | "deleted";
  before: FileVersion | undefined;
  after: FileVersion | undefined;
}

/** Returns the files that differ between two page values, sorted by path. A null asset id denotes a site with no files. */
export function useChangedFiles(
  beforeAssetId: string | null,
  afterAssetId: string | null,
): { files: ChangedFile[] | undefined; error: Error | null } {
  const { data: beforeFiles, error: beforeError } = useQuery(queries.siteFiles(beforeAssetId));
  const { data: afterFiles, error: afterError } = useQuery(queries.siteFiles(afterAssetId));
  const files = useMemo(() => {
    if (!beforeFiles || !afterFiles) return undefined;
    const beforeByPath = new Map(beforeFiles.map((file) => [file.path, file]));
    const afterByPath = new Map(afterFiles.map((file) => [file.path, file]));
    return [...new Set([...beforeByPath.keys(), ...afterByPath.keys()])].sort().flatMap((path): ChangedFile[] => {
      const [before, after] = [beforeByPath.get(path), afterByPath.get(path)];
      if (before?.asset === after?.asset) return [];
      return [{ path, status: !before ? "new" : after ? "edited" : "deleted", before, after }];
    });
  }, [beforeFiles, afterFiles]);
  return { files, error: beforeError ?? afterError };
}
