import type { DrawnImage } from "../../render/types";

/** Returns the natural size and the scale of each visible `<img>`, SVG `<image>` and CSS background image. */
export async function measureImageScales(): Promise<DrawnImage[]> {
  /** `fit` is a value of `object-fit` or of one layer's `background-size`. */
  function getScale(image: HTMLImageElement, box: { width: number; height: number }, fit: string): number {
    const scales = [box.width / image.naturalWidth, box.height / image.naturalHeight] as const;
    if (fit === "cover" || fit === "fill") return Math.max(...scales);
    if (fit === "contain") return Math.min(...scales);
    const lengthScales = fit.split(" ").flatMap((length, axis) => {
      const value = Number.parseFloat(length);
      if (length.endsWith("%")) return (value / 100) * (scales[axis] ?? 0);
      return value / (axis === 0 ? image.naturalWidth : image.naturalHeight) || [];
    });
    return lengthScales.length > 0 ? Math.max(...lengthScales) : 1;
  }

  async function measureImage(element: Element, url: string, fit: string): Promise<DrawnImage[]> {
    const image = new Image();
    await new Promise((resolve) => Object.assign(image, { onload: resolve, onerror: resolve, src: url }));
    const { naturalWidth: width, naturalHeight: height } = image;
    const box =
      element instanceof HTMLElement
        ? { width: element.offsetWidth, height: element.offsetHeight }
        : element.getBoundingClientRect();
    return width > 0 ? [{ width, height, scale: getScale(image, box, fit) }] : [];
  }

  const measurements = [...document.querySelectorAll("*")].flatMap((element) => {
    if (!element.checkVisibility()) return [];
    const { objectFit, backgroundImage, backgroundSize, filter } = getComputedStyle(element);
    // An image that the layout blurs on purpose needs no detail.
    if (filter.includes("blur(")) return [];
    if (element instanceof HTMLImageElement) return measureImage(element, element.currentSrc, objectFit);
    if (element instanceof SVGImageElement) {
      const alignment = element.getAttribute("preserveAspectRatio") ?? "";
      return measureImage(element, element.href.baseVal, /slice|none/.test(alignment) ? "cover" : "contain");
    }
    const sizes = backgroundSize.split(", ");
    const layers = [...backgroundImage.matchAll(/url\("([^"]*)"\)|gradient\(/g)];
    return layers.flatMap(([, url], index) =>
      url ? measureImage(element, url, sizes[index % sizes.length] ?? "") : [],
    );
  });
  return (await Promise.all(measurements)).flat();
}
