import { AppError } from "../../../src/core/errors";
import type { convert } from "../../../src/nodes/transform/convert";
import { encodeImage } from "../../images/encode";
import { createTransformRunner } from "./transform";

export const runConvert = createTransformRunner<typeof convert>((source, params) => {
  if (params.format !== "svg") return encodeImage(source, params.format, params);
  if (source.vector) return source;
  throw new AppError(
    "invalid",
    "Format “svg” needs a vector image, but the input is a raster image. Use Vectorize to trace it first.",
  );
});
