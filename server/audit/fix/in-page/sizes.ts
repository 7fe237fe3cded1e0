import type { Finding } from "../../../../src/core/iteration/capture";
import type { DomFinding } from "../../in-page/findings";
import type { Declarations } from "../types";
import type { Patch } from "./patch";

/**
 * Enlarges tiny text and small tap targets, except where the text would then no longer fit its box. With `selection`,
 * it changes only the elements of those findings.
 */
export function fixSizes(patch: Patch, collectFindings: () => DomFinding[], selection: Finding[] | null): void {
  const isSelected = (kind: Finding["kind"], element: Element): boolean =>
    selection?.some((finding) => finding.kind === kind && element.matches(finding.selector ?? ":root")) ?? true;
  const findElementsByKind = (kind: DomFinding["kind"]): Element[] =>
    collectFindings().flatMap((finding) =>
      finding.kind === kind && finding.element && isSelected(kind, finding.element) ? [finding.element] : [],
    );

  function isOverflowing(element: Element): boolean {
    let container = element;
    while (getComputedStyle(container).display === "inline" && container.parentElement)
      container = container.parentElement;
    const isScrollable = /auto|scroll/.test(getComputedStyle(container).overflow);
    return (
      !isScrollable &&
      (container.scrollWidth > container.clientWidth + 2 || container.scrollHeight > container.clientHeight + 4)
    );
  }

  function getTapTargetStyles(target: Element): Declarations {
    const { display, backgroundColor, borderWidth } = getComputedStyle(target);
    const { width, height } = target.getBoundingClientRect();
    const isEmpty =
      !target.textContent.trim() && target.children.length === 0 && !target.matches("input, select, textarea");
    if (isEmpty && backgroundColor !== "rgba(0, 0, 0, 0)" && borderWidth === "0px") {
      // A transparent border enlarges the hit area of an empty element without changing its appearance.
      const borderSize = Math.ceil((24 - Math.min(width, height)) / 2);
      return {
        border: `${borderSize}px solid transparent`,
        "background-clip": "padding-box",
        "box-sizing": "content-box",
      };
    }
    return {
      ...(display === "inline" && { display: "inline-block" }),
      ...(height < 24 && { "min-height": "24px", "box-sizing": "border-box" }),
      ...(height < 24 &&
        !target.matches("input") && { [display.includes("flex") ? "align-items" : "align-content"]: "center" }),
      ...(width < 24 && { "min-width": "24px", "box-sizing": "border-box", "text-align": "center" }),
      ...(target.matches("[type=checkbox], [type=radio]") && { "vertical-align": "middle" }),
    };
  }

  // The font size is read again for each element, because an `em` size grows when its parent is enlarged.
  const texts = findElementsByKind("tiny-text").map((element) => ({ element, wasOverflowing: isOverflowing(element) }));
  const undoCallbacks = texts.map(({ element }) =>
    Number.parseFloat(getComputedStyle(element).fontSize) < 12
      ? patch.setStyles(element, { "font-size": "12px" })
      : undefined,
  );
  const newOverflowFlags = texts.map(({ element, wasOverflowing }) => !wasOverflowing && isOverflowing(element));
  for (const [index, undo] of undoCallbacks.entries()) if (newOverflowFlags[index]) undo?.();

  const targets = findElementsByKind("tap-target").map((element) => [element, getTapTargetStyles(element)] as const);
  const undoByElement = new Map(
    targets.map(([element, declarations]) => [element, patch.setStyles(element, declarations)]),
  );
  for (const unfixedElement of findElementsByKind("tap-target")) undoByElement.get(unfixedElement)?.();
}
