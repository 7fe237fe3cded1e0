/**
 * Draws `markup` stretched to `width` × `height` and returns a base64 PNG, or the reason why it cannot be decoded.
 * As an image, an SVG runs no script and loads no file or URL.
 */
export async function drawSvg(
  markup: string,
  width: number,
  height: number,
): Promise<{ png: string } | { error: string }> {
  const toDataUrl = (blob: Blob): Promise<string> =>
    new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = (): void => resolve(reader.result as string);
      reader.onerror = (): void => reject(reader.error);
      reader.readAsDataURL(blob);
    });

  const image = new Image();
  // From a blob URL, an SVG with a <foreignObject> would taint the canvas.
  image.src = await toDataUrl(new Blob([markup], { type: "image/svg+xml" }));
  try {
    await image.decode();
  } catch {
    const svgDocument = new DOMParser().parseFromString(markup, "image/svg+xml");
    return { error: svgDocument.querySelector("parsererror div")?.textContent?.trim() ?? "it cannot be decoded" };
  }
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d", { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = "high";
  // Among faces with equal descriptors, the next loads only when a layout finds a character missing from the previous
  // one. The text is invisible until then, so draw once per face.
  const faceCount = markup.match(/@font-face\s*\{(?![^}]*unicode-range)/g)?.length ?? 0;
  for (let round = 1; round < Math.min(faceCount, 32); round++) {
    new OffscreenCanvas(1, 1).getContext("2d")?.drawImage(image, 0, 0, 1, 1);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  context.drawImage(image, 0, 0, width, height);
  const url = await toDataUrl(await canvas.convertToBlob());
  return { png: url.slice(url.indexOf(",") + 1) };
}

/**
 * Returns the first family of each font list that visible text uses and of which no named family is embedded or
 * installed. `markup` is only parsed: attached to the page, it could run scripts and load URLs.
 */
export function findMissingSvgFonts(markup: string): string[] {
  const GENERIC_FAMILY_PATTERN =
    /^(serif|sans-serif|sans|monospace|cursive|fantasy|math|emoji|system-ui|ui-.+|-apple-system|var\(.*)$/i;
  const splitFamilies = (list: string): string[] =>
    list.split(",").flatMap((name) => name.trim().replace(/^["']|["']$/g, "") || []);
  const context = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  const measureWidth = (families: string): number => {
    context.font = `72px ${families}`;
    return context.measureText("Hamburg WQ il1 אב字あ한कก").width;
  };
  const isInstalled = (family: string): boolean =>
    ["monospace", "serif"].some(
      (fallback) => measureWidth(`${JSON.stringify(family)}, ${fallback}`) !== measureWidth(fallback),
    );

  const svgDocument = new DOMParser().parseFromString(markup, "image/svg+xml");
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(Array.from(svgDocument.querySelectorAll("style"), ({ textContent }) => textContent).join("\n"));
  const styleRules = [...sheet.cssRules].filter((rule) => rule instanceof CSSStyleRule);
  const embeddedFamilies = [...sheet.cssRules]
    .filter((rule) => rule instanceof CSSFontFaceRule)
    .filter(({ style }) => style.getPropertyValue("src").includes("data:"))
    .flatMap(({ style }) => splitFamilies(style.getPropertyValue("font-family").toLowerCase()));
  const getDeclaredValue = (element: Element, property: string): string =>
    (element as SVGElement).style?.getPropertyValue(property) ||
    styleRules
      .findLast(({ style, selectorText }) => style.getPropertyValue(property) && element.matches(selectorText))
      ?.style.getPropertyValue(property) ||
    (element.getAttribute(property) ?? "");

  const fontLists = new Set<string>();
  const walker = svgDocument.createTreeWalker(svgDocument, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_CDATA_SECTION);
  while (walker.nextNode()) {
    const { nodeValue, parentElement } = walker.currentNode;
    if (!nodeValue?.trim() || !parentElement?.closest("text, foreignObject")) continue;
    if (parentElement.closest("style, script, title, desc")) continue;
    const ancestors: Element[] = [];
    for (let element: Element | null = parentElement; element; element = element.parentElement) ancestors.push(element);
    if (ancestors.some((element) => getDeclaredValue(element, "display") === "none")) continue;
    const declaredFontLists = ancestors.map((element) => getDeclaredValue(element, "font-family"));
    fontLists.add(declaredFontLists.find((list) => list && list !== "inherit") ?? "serif");
  }

  const missingFamilies = [...fontLists].map(splitFamilies).flatMap(([firstFamily = "serif", ...fallbacks]) => {
    const namedFamilies = [firstFamily, ...fallbacks].filter((family) => !GENERIC_FAMILY_PATTERN.test(family));
    const isAvailable = namedFamilies.some(
      (family) => embeddedFamilies.includes(family.toLowerCase()) || isInstalled(family),
    );
    return GENERIC_FAMILY_PATTERN.test(firstFamily) || isAvailable ? [] : [firstFamily];
  });
  return [...new Set(missingFamilies)];
}
