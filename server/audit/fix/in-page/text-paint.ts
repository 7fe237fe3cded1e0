export type Rgb = [red: number, green: number, blue: number];

/** How a text is painted according to computed styles, which are cheap to read and exist for hidden text too. */
export interface TextPaint {
  /** The computed `color`, `text-shadow` and `opacity`. */
  inkKey: string;
  /** Differs whenever the backgrounds behind the text do. */
  backdropKey: string;
  /** `color` composited over the background colors. */
  ink: Rgb;
  backdrop: Rgb;
  /** The product of the opacities of the element and its ancestors. */
  opacity: number;
  /** Describes the images, pseudo-elements and positioned boxes that may be behind the text. Empty if there are none. */
  layerKey: string;
  /** The contrast of `ink` and `backdrop`. */
  ratio: number;
}

export type ReadTextPaint = (element: Element, pseudoElement?: string) => TextPaint;

export function createTextPaintReader(): ReadTextPaint {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const parsedColors = new Map<string, number[]>();

  /** A computed color can be in any color space, and a canvas converts it to sRGB. */
  function parseColor(color: string): number[] {
    if (canvas && !parsedColors.has(color)) {
      canvas.clearRect(0, 0, 1, 1);
      canvas.fillStyle = color;
      canvas.fillRect(0, 0, 1, 1);
      parsedColors.set(color, [...canvas.getImageData(0, 0, 1, 1).data]);
    }
    return parsedColors.get(color) ?? [];
  }

  function compositeColor(bottom: Rgb, color: string): Rgb {
    const channels = parseColor(color);
    const alpha = (channels[3] ?? 0) / 255;
    return bottom.map((value, index) => value + ((channels[index] ?? 0) - value) * alpha) as Rgb;
  }

  function getLuminance(color: Rgb): number {
    const [red, green, blue] = color.map((value) =>
      value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4,
    ) as Rgb;
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  }

  function listImageLayers(element: Element, style: CSSStyleDeclaration): string[] {
    const pseudoLayers = ["::before", "::after"]
      .map((pseudo) => getComputedStyle(element, pseudo))
      .filter(({ content, position }) => content !== "none" && /absolute|fixed/.test(position))
      .filter(({ backgroundColor, backgroundImage }) => parseColor(backgroundColor)[3] || backgroundImage !== "none")
      .map(
        ({ backgroundColor, backgroundImage, opacity }) => backgroundColor + backgroundImage.slice(0, 300) + opacity,
      );
    return [...pseudoLayers, ...(style.backgroundImage === "none" ? [] : [style.backgroundImage.slice(0, 300)])];
  }

  return (element, pseudoElement) => {
    const backgroundColors: string[] = [];
    const unknownLayers: string[] = [];
    let opacity = 1;
    let isCovered = false;
    for (let node: Element | null = element; node; node = node.parentElement) {
      const style = getComputedStyle(node);
      opacity *= Number(style.opacity);
      if (isCovered) continue;
      const alpha = parseColor(style.backgroundColor)[3];
      if (alpha) backgroundColors.unshift(style.backgroundColor);
      unknownLayers.push(...listImageLayers(node, style));
      isCovered = alpha === 255;
      if (!isCovered && /absolute|fixed/.test(style.position)) unknownLayers.push(node.localName + node.className);
    }
    const { color, textShadow } = getComputedStyle(element, pseudoElement);
    const isDarkCanvas =
      getComputedStyle(document.documentElement).colorScheme.includes("dark") &&
      matchMedia("(prefers-color-scheme: dark)").matches;
    const canvasColor: Rgb = isDarkCanvas ? [18, 18, 18] : [255, 255, 255];
    const backdrop = backgroundColors.reduce(compositeColor, canvasColor);
    const ink = compositeColor(backdrop, color);
    const ratio = getLuminance(ink) / getLuminance(backdrop);
    return {
      inkKey: color + textShadow + opacity,
      backdropKey: [backdrop, unknownLayers].join(),
      ink,
      backdrop,
      opacity,
      layerKey: unknownLayers.join(),
      ratio: Math.max(ratio, 1 / ratio),
    };
  };
}
