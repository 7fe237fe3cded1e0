import type { LayoutNode, Snapshot } from "../../layout/in-page/types";
import type { Declarations } from "../types";
import type { Move, MoveTools, Problem, StyleChange } from "./moves";

/** Returns the moves that rearrange the items of a container. */
export function createRowMoves(tools: MoveTools): Move[] {
  const MIN_SPACE_PX = 4;
  const kinds: Move["kinds"] = ["overflow", "clipped", "collision"];
  const { getWidth, getPixels, getSpecified, isMedia, isDataTable, isRow, listItems, listPath } = tools;
  const isFlexRow = ({ display, style }: LayoutNode): boolean =>
    display.endsWith("flex") && style.flexDirection.startsWith("row");
  const getRowGap = (row: LayoutNode): Declarations => (getPixels(row, "row-gap") > 0 ? {} : { "row-gap": "8px" });

  const isInlineRow = (row: LayoutNode): boolean =>
    !row.display.endsWith("flex") && listItems(row).every(({ style }) => style.float === "none");

  function scaleSpacing(row: LayoutNode, factor: number): StyleChange[] | false {
    if (!isRow(row) || row.display === "table-row") return false;
    function scaleProperties(node: LayoutNode, properties: string[]): StyleChange[] {
      const entries = properties
        .filter((property) => getSpecified(node, property) !== "auto" && getPixels(node, property) > MIN_SPACE_PX)
        .map((property) => [property, `${Math.max(MIN_SPACE_PX, Math.floor(getPixels(node, property) * factor))}px`]);
      const declarations: Declarations = Object.fromEntries(entries);
      for (const name of ["margin", "padding"]) {
        const value = declarations[`${name}-left`];
        if (!value || value !== declarations[`${name}-right`]) continue;
        declarations[`${name}-inline`] = value;
        delete declarations[`${name}-left`];
        delete declarations[`${name}-right`];
      }
      return entries.length > 0 ? [[node, declarations]] : [];
    }
    // A button with a visible edge keeps more of its padding than a plain link.
    const listProperties = (node: LayoutNode): string[] =>
      (tools.isPainted(node) && factor < 0.5 ? ["margin"] : ["margin", "padding"]).flatMap((name) => [
        `${name}-left`,
        `${name}-right`,
      ]);
    const boxes = listItems(row).flatMap((item) => [item, ...(listItems(item).length === 1 ? listItems(item) : [])]);
    return [
      ...scaleProperties(row, ["column-gap"]),
      ...boxes.flatMap((node) => scaleProperties(node, listProperties(node))),
    ];
  }

  function setGridColumns(grid: LayoutNode, getCount: (currentCount: number) => number): StyleChange[] | false {
    if (!grid.display.endsWith("grid")) return false;
    const currentCount = grid.style.gridTemplateColumns
      .replace(/\[.*?\] ?/g, "")
      .trim()
      .split(" ").length;
    const count = getCount(currentCount);
    const columns = { "grid-template-columns": count === 1 ? "minmax(0, 1fr)" : `repeat(${count}, minmax(0, 1fr))` };
    if (count === currentCount) return [[grid, columns]];
    const placedItems = listItems(grid).filter(({ style }) => style.gridArea !== "auto");
    return [
      [
        grid,
        {
          ...columns,
          ...(grid.style.gridTemplateAreas !== "none" && { "grid-template-areas": "none" }),
          ...(grid.style.gridAutoFlow.includes("column") && { "grid-auto-flow": "row" }),
        },
      ],
      ...placedItems.map((item): StyleChange => [item, { "grid-area": "auto" }]),
    ];
  }

  function stackItems(row: LayoutNode): StyleChange[] | false {
    const items = listItems(row);
    const hasFloat = items.some(({ style }) => style.float !== "none");
    // A separator between the items would get a line of its own.
    const hasText = [...row.element.childNodes].some((node) => node instanceof Text && node.data.trim());
    if ((!isRow(row) && !hasFloat) || hasText) return false;
    // A column of page numbers or icons looks worse than any failure of their row.
    if (items.length > 3 && items.filter((item) => getWidth(item) < 64).length > items.length / 2) return false;
    if (row.display.endsWith("grid")) return setGridColumns(row, () => 1);
    const table = listPath(row).find(({ display }) => display.endsWith("table"));
    if (row.display === "table-row" && table && isDataTable(table)) return false;
    const isFlex = row.display.endsWith("flex");
    if (
      !isFlex &&
      !hasFloat &&
      items.every((item) => item.display.startsWith("inline") && getSpecified(item, "width") === "auto")
    ) {
      const alignment = /center|right|end/.exec(row.style.textAlign)?.[0] ?? "start";
      return [[row, { display: "grid", "justify-items": alignment, ...getRowGap(row) }]];
    }
    const itemChanges = items.flatMap((item): StyleChange[] => {
      const isSmall = isMedia(item) || getWidth(item) < 64;
      const hasOffset = ["left", "right"].some(
        (side) => getSpecified(item, `margin-${side}`) !== "auto" && Math.abs(getPixels(item, `margin-${side}`)) > 24,
      );
      const declarations = {
        ...(!isFlex && !/^(block|flex|grid|list-item|flow-root|table)$/.test(item.display) && { display: "block" }),
        // A float is a block that contains its own floats. Without both, the items could stay side by side.
        ...(!isFlex &&
          item.style.float !== "none" && {
            float: "none",
            display: item.display === "block" ? "flow-root" : item.display,
          }),
        ...(isFlex && item.style.flexBasis !== "auto" && { flex: "none" }),
        ...(!isSmall && getSpecified(item, "width") !== "auto" && { width: "auto" }),
        ...(!isSmall && getSpecified(item, "max-width").endsWith("%") && { "max-width": "100%" }),
        ...(hasOffset && { "margin-inline": "0" }),
      };
      return Object.keys(declarations).length > 0 ? [[item, declarations]] : [];
    });
    if (!isFlex) return itemChanges;
    const isCentered =
      row.style.justifyContent === "center" && items.every((item) => item.box.bottom - item.box.top < 100);
    const alignment = isCentered ? "center" : items.some(isMedia) ? "flex-start" : "stretch";
    return [[row, { "flex-direction": "column", "align-items": alignment, ...getRowGap(row) }], ...itemChanges];
  }

  /** Narrows the row to half of its items, so that the last line is as full as the first. */
  function balanceLines(row: LayoutNode, { relatedNode }: Problem): StyleChange[] | false {
    const items = listItems(row);
    if (row !== relatedNode || items.length < 4) return false;
    const widths = items.map(
      (item) =>
        getWidth(item) +
        getPixels(item, "margin-left") +
        getPixels(item, "margin-right") +
        getPixels(row, "column-gap"),
    );
    const getSum = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);
    const splitIndex = Math.ceil(items.length / 2);
    const lineWidth = Math.ceil(Math.max(getSum(widths.slice(0, splitIndex)), getSum(widths.slice(splitIndex)))) + 2;
    // Padding keeps the row's background and borders as wide as they were.
    const isCentered =
      /center|space-/.test(row.style.justifyContent) || (isInlineRow(row) && row.style.textAlign.includes("center"));
    const isShrinkWrapped =
      getSpecified(row, "width") === "auto" &&
      (row.style.float !== "none" || row.display.startsWith("inline") || (row.parent && isFlexRow(row.parent)));
    if (isShrinkWrapped || !tools.isPainted(row)) {
      const frame =
        row.style.boxSizing === "border-box" ? getPixels(row, "padding-left") + getPixels(row, "padding-right") : 0;
      return [
        [
          row,
          {
            "max-width": `${Math.ceil(lineWidth + frame)}px`,
            ...(isCentered && !isShrinkWrapped && { "margin-inline": "auto" }),
          },
        ],
      ];
    }
    const padding: Declarations = isCentered
      ? { "padding-inline": `calc(50% - ${Math.ceil(lineWidth / 2)}px)` }
      : { "padding-inline-end": `calc(100% - ${lineWidth + Math.ceil(getPixels(row, "padding-inline-start"))}px)` };
    return [[row, { ...padding, ...(getSpecified(row, "width") !== "auto" && { "box-sizing": "border-box" }) }]];
  }

  /** A menu beside a logo moves below the logo before its own items wrap. */
  function wrapRow(row: LayoutNode): StyleChange[] | false {
    const canWrap = (node?: LayoutNode): node is LayoutNode =>
      node !== undefined && isFlexRow(node) && node.style.flexWrap === "nowrap" && isRow(node);
    return (
      canWrap(row) &&
      [row, row.parent].filter(canWrap).map((node) => {
        const isLow = listItems(node).every(({ box }) => box.bottom - box.top < 50);
        return [node, { "flex-wrap": "wrap", ...(isLow ? { "row-gap": "8px" } : getRowGap(node)) }];
      })
    );
  }

  function makeScrollable(node: LayoutNode, _: Problem, snapshot: Snapshot): StyleChange[] | false {
    if (isDataTable(node)) return [[node, { display: "block", "max-width": "100%", "overflow-x": "auto" }]];
    const isChartFrame = node.children.some(
      (child) => tools.isRigidGraphic(child) && getWidth(child) > Math.min(getWidth(node), snapshot.width),
    );
    return (node.element.localName === "pre" || isChartFrame) && [[node, { "overflow-x": "auto" }]];
  }

  const createSpacingMove = (rank: number, factor: number): Move => ({
    rank,
    method: "tightening the spacing",
    kinds: [...kinds, "wrapping"],
    getChanges: (row, { kind, relatedNode }) =>
      (kind !== "wrapping" || row === relatedNode) && scaleSpacing(row, factor),
  });

  return [
    createSpacingMove(20, 0.75),
    createSpacingMove(21, 0.5),
    createSpacingMove(48, 0.3),
    {
      rank: 11,
      method: "letting the columns shrink",
      kinds,
      getChanges: (row) =>
        setGridColumns(row, (count) => count) ||
        (isFlexRow(row) &&
          listItems(row).flatMap((item): StyleChange[] =>
            getWidth(item) > 200
              ? [[item, { "min-width": "0", ...(item.style.flexShrink === "0" && { "flex-shrink": "1" }) }]]
              : [],
          )),
    },
    {
      rank: 26,
      method: "letting the row wrap",
      kinds,
      getChanges: wrapRow,
    },
    {
      rank: 9,
      method: "letting it scroll inside its own box",
      kinds: ["overflow", "clipped"],
      getChanges: makeScrollable,
    },
    {
      rank: 34,
      method: "using fewer columns",
      kinds: [...kinds, "squeezed"],
      getChanges: (grid) =>
        isRow(grid) &&
        setGridColumns(grid, (count) => (count > 2 && listItems(grid).length % 2 === 0 ? Math.ceil(count / 2) : 1)),
    },
    {
      rank: 39,
      method: "balancing the row over two lines",
      kinds: ["wrapping"],
      getChanges: (row, { relatedNode }) =>
        row === relatedNode && isInlineRow(row) && [[row, { "text-wrap": "balance" }]],
    },
    { rank: 40, method: "balancing the row over two lines", kinds: ["wrapping"], getChanges: balanceLines },
    {
      rank: 50,
      method: "stacking the items",
      kinds: [...kinds, "wrapping", "squeezed"],
      getChanges: (row, { kind, relatedNode }) => (kind !== "wrapping" || row === relatedNode) && stackItems(row),
    },
  ];
}
