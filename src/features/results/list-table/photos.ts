import { normalizeKey } from "../../../core/name-matching";
import type { AssetRef, Json } from "../../../core/values";
import type { Graph } from "../../../core/workflow/graph";
import { getReachableNodeIds } from "../../../core/workflow/plan";
import { formatCell, type Table, toTable } from "./table";

/** The images that the cells of a table name. */
export interface Photos {
  images: AssetRef[];
  /** Receives a function, because other images may be added while an upload is pending. */
  updateImages(update: (images: AssetRef[]) => AssetRef[]): void;
}

const PHOTO_COLUMN_PATTERN = /\b(photo|image|picture|logo|avatar|portrait)s?$/i;
const IMAGE_NAME_PATTERN = /\.(png|jpe?g|webp|gif|avif|svg|hei[cf]|tiff?)$/i;

export function isImageFile({ name, type }: File): boolean {
  return type.startsWith("image/") || IMAGE_NAME_PATTERN.test(name);
}

/** Returns the id of the Image node whose images a Fill combines with the rows of the node `listNodeId`. */
export function findPhotoNodeId({ nodes, wires }: Graph, listNodeId: string): string | undefined {
  const downstreamIds = getReachableNodeIds([listNodeId], wires, "downstream");
  const getType = (nodeId: string): string | undefined => nodes.get(nodeId)?.node.type;
  return wires.find(
    ({ source, target }) =>
      downstreamIds.has(target) && getType(target) === "fill" && getType(source) === "input-image",
  )?.source;
}

export function isPhotoColumn({ columnNames, rows }: Table, columnIndex: number): boolean {
  return (
    PHOTO_COLUMN_PATTERN.test(columnNames?.[columnIndex] ?? "") ||
    rows.some((row) => IMAGE_NAME_PATTERN.test(formatCell(row[columnIndex])))
  );
}

function getStem(path: string): string {
  return normalizeKey(
    path
      .trim()
      .replace(/^.*[\\/]/, "")
      .replace(IMAGE_NAME_PATTERN, ""),
  );
}

/** Like Fill, ignores the directory, the extension and the letter case of `cellText` if no name is equal to it. */
export function findPhoto(images: readonly AssetRef[], cellText: string): AssetRef | undefined {
  const stem = getStem(cellText);
  return images.find(({ name }) => name === cellText) ?? images.find(({ name }) => name && getStem(name) === stem);
}

export function listNamedPhotos<Image extends { name?: string }>(
  images: readonly Image[],
  items: readonly Json[],
): Image[] {
  const stems = new Set(toTable(items).rows.flatMap((row) => row.map((cell) => getStem(formatCell(cell)))));
  return images.filter(({ name }) => name && stems.has(getStem(name)));
}

/** Numbers each entry of `uploads` whose name another image has, so that the cells with that name keep their photo. */
export function assignUniqueNames(images: readonly AssetRef[], uploads: readonly AssetRef[]): AssetRef[] {
  const allImages = [...images];
  return uploads.map(({ asset, name: fileName = "" }) => {
    let name = fileName;
    for (let suffix = 2; allImages.some((image) => image.name === name && image.asset !== asset); suffix++)
      name = fileName.replace(/(\.[^.]*)?$/, ` ${suffix}$1`);
    allImages.push({ asset, name });
    return { asset, name };
  });
}

/** Appends `uploads` to `images`. An upload replaces the image with its name. */
export function mergeImages(images: readonly AssetRef[], uploads: readonly AssetRef[]): AssetRef[] {
  return [...images.filter(({ name }) => uploads.every((upload) => upload.name !== name)), ...uploads];
}
