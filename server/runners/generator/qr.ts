import { wcagContrast } from "culori";
import QRCode, { type BitMatrix, type QRCodeErrorCorrectionLevel } from "qrcode";
import { AppError } from "../../../src/core/errors";
import { formatCount } from "../../../src/core/format";
import type { qr } from "../../../src/nodes/generator";
import type { Runner } from "../../engine/runner";
import { toHex } from "../../images/color";
import { createSquareSize } from "../../images/geometry";
import { storeImage } from "../../images/store-image";
import { createBackgroundRect, createVector, toFillAttributes } from "../../images/svg";
import { getStepText } from "../inputs";

export const runQr: Runner<typeof qr> = async (step) => {
  const { params, tools } = step;
  const modules = toModules(getStepText(step, "The QR code"), params.correction);
  const [color, background] = [toHex(params.colour), toHex(params.background)];
  const gridSize = createSquareSize(modules.size + 2 * params.margin);
  const modulesMarkup = `<path d="${toPathData(modules, params.margin)}" shape-rendering="crispEdges" ${toFillAttributes(color)}/>`;
  const output = await storeImage(tools.assets, {
    ...createVector(gridSize, createBackgroundRect(gridSize, background) + modulesMarkup),
    ...createSquareSize(params.size),
  });

  const flags = [
    background.length === 7 && wcagContrast(color, background) < 3 && "These colours are too alike to scan reliably.",
    params.size < 2 * gridSize.width && `This much text needs a size of at least ${2 * gridSize.width} px to scan.`,
  ].flatMap((flag) => flag || []);
  return { outputs: { output }, ...(flags.length > 0 && { details: { flags } }) };
};

function toModules(text: string, errorCorrectionLevel: QRCodeErrorCorrectionLevel): BitMatrix {
  try {
    return QRCode.create(text, { errorCorrectionLevel }).modules;
  } catch {
    const characterCount = formatCount(text.length, "character");
    throw new AppError(
      "limit",
      `${characterCount} do not fit in a QR code. Shorten the text, or lower the error correction.`,
    );
  }
}

/** Returns one rectangle per horizontal run of dark modules, so that no seams appear between modules. */
function toPathData({ size, data }: BitMatrix, margin: number): string {
  const rows = Array.from({ length: size }, (_, y) => data.subarray(y * size, (y + 1) * size).join(""));
  return rows
    .flatMap((row, y) =>
      [...row.matchAll(/1+/g)].map(
        ({ 0: { length }, index }) => `M${index + margin} ${y + margin}h${length}v1h-${length}z`,
      ),
    )
    .join("");
}
