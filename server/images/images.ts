import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { LIMITS } from "../../src/core/limits";
import type { ImageValue } from "../../src/core/values";
import type { EncodedImage } from "../models/types";
import type { Renderer } from "../render/types";
import type { AssetStore } from "../storage/assets/asset-store";
import type { ImageFile } from "./encode";
import type { ImageSource } from "./source";
import type { ImageOutput } from "./store-image";

export type OpenImage = (asset: string) => Promise<ImageSource>;

export interface ImageService {
  /** Validates and stores an uploaded or generated image. Throws if `bytes` is not a complete, supported image. */
  store(bytes: Buffer, name?: string): Promise<ImageValue>;
  /** Like `store`, for a file from a workflow zip. An unsupported SVG fails the steps that use it, not the import. */
  restore(bytes: Buffer, name: string): Promise<ImageValue>;
  /** Returns the `ImageValue` of the stored `asset`. */
  describe(asset: string): Promise<ImageValue>;
  /** Encodes `asset` in sRGB with its EXIF orientation applied and no edge longer than `maxEdge` pixels. */
  encodeForModel(asset: string, maxEdge: number): Promise<EncodedImage>;
  /** Returns `asset` in a format that browsers support. Intermediate images are converted to PNG. */
  toFile(asset: string): Promise<ImageFile>;
  /** Like `toFile`, but also applies the EXIF orientation and color profile, for programs that ignore them. */
  toExport(asset: string): Promise<ImageFile>;
  /**
   * Returns the path of a JPEG that is `width` pixels wide, or a WebP if `asset` has alpha. A tall image is cropped at
   * the bottom. An animation stays one, unless `isStill` is true.
   */
  getThumbnail(asset: string, width: number, isStill?: boolean): Promise<string>;
  /** Queues `operation`. It must not call other `ImageService` methods, which could deadlock the queue. */
  runOperation<Result>(operation: (openImage: OpenImage) => Promise<Result>, signal?: AbortSignal): Promise<Result>;
  /** Like `runOperation`, and stores the image that `operation` returns. */
  createImage(operation: (openImage: OpenImage) => Promise<ImageOutput>, signal?: AbortSignal): Promise<ImageValue>;
}

/** The libuv pool has four threads. One is left free, so that file reads never wait for image operations. */
const MAX_CONCURRENT_OPERATIONS = Math.min(3, availableParallelism() + 1);

/** Increment this when SVG rendering changes, so that cached thumbnails are not reused. */
const SVG_THUMBNAIL_VERSION = 2;

export function createImageService(assets: AssetStore, renderer: Renderer): ImageService {
  const queue = new PQueue({ concurrency: MAX_CONCURRENT_OPERATIONS });
  const openImage: OpenImage = async (asset) => (await import("./source")).openImageSource(assets, renderer, asset);

  /** Queues an `operation` that a user is waiting for ahead of the steps of a run. */
  const enqueueWithPriority = <Result>(operation: () => Promise<Result>): Promise<Result> =>
    queue.add(operation, { priority: 1 });

  // A started operation cannot be aborted, so `signal` is checked only before it starts.
  const runOperation: ImageService["runOperation"] = (operation, signal) =>
    queue.add(() => {
      signal?.throwIfAborted();
      return operation(openImage);
    });

  /**
   * Maps an encoded asset to its source, from which a thumbnail is much cheaper to create than by decoding the asset.
   */
  const equivalentSources = new Map<string, { asset: string; width: number }>();

  const createImage: ImageService["createImage"] = (operation, signal) =>
    runOperation(async () => {
      const output = await operation(openImage);
      const value = await (await import("./store-image")).storeImage(assets, output);
      if (equivalentSources.size > LIMITS.steps) equivalentSources.clear();
      if ("equivalentAsset" in output && output.equivalentAsset)
        equivalentSources.set(value.asset, { asset: output.equivalentAsset, width: value.width });
      return value;
    }, signal);

  function getThumbnail(asset: string, width: number, isStill = false): Promise<string> {
    const equivalentSource = equivalentSources.get(asset);
    const sourceAsset =
      equivalentSource && equivalentSource.width >= 2 * width && assets.has(equivalentSource.asset)
        ? equivalentSource.asset
        : asset;
    const variant = sourceAsset.endsWith(".svg")
      ? `${width}.v${SVG_THUMBNAIL_VERSION}.thumbnail`
      : `${width}${isStill ? ".still" : ""}.thumbnail`;
    return assets.deriveFile(sourceAsset, variant, () =>
      enqueueWithPriority(async () =>
        (await import("./export")).toThumbnail(renderer, assets, await openImage(sourceAsset), width, isStill),
      ),
    );
  }

  async function convertToFile(asset: string, shouldNormalize: boolean): Promise<ImageFile> {
    const { toFile } = await import("./export");
    return enqueueWithPriority(async () => toFile(assets, await openImage(asset), shouldNormalize));
  }

  return {
    runOperation,
    createImage,
    store: (bytes, name) =>
      enqueueWithPriority(async () => (await import("./import-image")).importImage(assets, bytes, name)),
    restore: (bytes, name) =>
      enqueueWithPriority(async () =>
        (await import("./import-image")).importImage(assets, bytes, name, { allowUndrawable: true }),
      ),
    async describe(asset): Promise<ImageValue> {
      const { width, height } = await openImage(asset);
      return { type: "image", asset, width, height };
    },
    encodeForModel: (asset, maxEdge) =>
      enqueueWithPriority(async () =>
        (await import("./export")).toEncodedImage(assets, await openImage(asset), maxEdge),
      ),
    toFile: (asset) => convertToFile(asset, false),
    toExport: (asset) => convertToFile(asset, true),
    getThumbnail,
  };
}
