import { useEffect } from "react";
import { getAssetUrl } from "../../client/assets";
import type { BrandFont } from "../../core/brand/kit";

/** The files are registered under another name, so that a kit's "Inter Variable" does not restyle the studio. */
function getPreviewFamily({ files }: BrandFont): string {
  return `brand-${files[0]?.asset.slice(0, 16)}`;
}

/** Returns a `font-family` value for `font`: its files, or else the installed font of that name. */
export function getPreviewStack(font: BrandFont | undefined): string | undefined {
  return font && `${getPreviewFamily(font)}, ${JSON.stringify(font.family)}, ${font.genericFamily}`;
}

/** Makes the files of `fonts` available to `getPreviewStack` while the component is mounted. */
export function usePreviewFonts(fonts: BrandFont[]): void {
  useEffect(() => {
    const faces = fonts.flatMap((font) =>
      font.files.map(
        ({ asset, weight, style }) =>
          new FontFace(getPreviewFamily(font), `url("${getAssetUrl(asset)}")`, { weight, style }),
      ),
    );
    for (const face of faces) document.fonts.add(face);
    return () => {
      for (const face of faces) document.fonts.delete(face);
    };
  }, [fonts]);
}
