import { AppError } from "../core/errors";
import { formatSuggestion } from "../core/name-matching";
import { TEMPLATES } from "./index";

const FILE_LOADERS = import.meta.glob<string>(["./*/**/*", "!./*/thumbnail.*"], { query: "?raw", import: "default" });

/** Lists the files below the subdirectory `name` of template `id`, relative to it. Empty if `name` is a file. */
export function listTemplateDirectory(id: string, name: string): string[] {
  const prefix = `./${id}/${name}/`;
  return Object.keys(FILE_LOADERS).flatMap((path) => (path.startsWith(prefix) ? [path.slice(prefix.length)] : []));
}

/** Reads the file `name` from the directory of template `id`, which holds workflow.json and the files it references. */
export function readTemplateFile(id: string, name: string): Promise<string> {
  const loadFile = FILE_LOADERS[`./${id}/${name}`];
  if (loadFile) return loadFile();
  const ids = TEMPLATES.map((template) => template.id);
  throw new AppError(
    "not-found",
    `There is no template “${id}”.${formatSuggestion(id, ids)} There are: ${ids.join(", ")}.`,
  );
}
