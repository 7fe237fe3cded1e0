import sharp from "sharp";

// Results and thumbnails are cached as assets, so sharp's own cache would only retain memory and file handles.
sharp.cache(false);

export { sharp };
