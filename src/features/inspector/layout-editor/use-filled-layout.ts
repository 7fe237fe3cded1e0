import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { api } from "../../../client/api";
import { flattenValue, type Json, toJson } from "../../../core/values";
import type { GraphNode } from "../../../core/workflow/graph-node";
import type { Path } from "../../../core/workflow/run";
import { findTemplateVariables } from "../../../core/workflow/template-variables";
import { useAllFonts } from "../../../editor/brand/brand-kits";
import { queries } from "../../../editor/queries/queries";
import { useInputs } from "../../../editor/results/result-store";

export interface FilledLayout {
  /** The layout with the row's values, or the layout itself if it cannot be filled. Undefined until the first response. */
  page: string | undefined;
  isLoading: boolean;
  /** Why the row is not shown. */
  problem: string | undefined;
  /** The row's text, by the name that a variable uses. */
  columns: Record<string, string>;
}

/** The layout's own markup, where the variables are still in place. */
export interface LayoutTemplate {
  document: Document | undefined;
  /** The elements whose own text has a variable. */
  boundSelectors: string[];
}

function listColumns(row: Json): Record<string, string> {
  if (typeof row !== "object" || row === null || Array.isArray(row)) return { input: String(row) };
  const cells = Object.entries(row).filter(
    ([, cell]) => cell === null || typeof cell !== "object" || Array.isArray(cell),
  );
  return Object.fromEntries(cells.map(([name, cell]) => [name, String(cell ?? "")]));
}

/** Fills `layout` with what the Fill node `node` gets for the item `path`. */
export function useFilledLayout(node: GraphNode, path: Path, layout: string): FilledLayout {
  const [rowValue] = useInputs(node.id, "input", path);
  const imageValues = useInputs(node.id, "images", path);
  const fonts = useAllFonts();
  const images = imageValues.flatMap(flattenValue).filter((value) => value.type === "image");
  const body = { row: toJson(rowValue ?? null), images, fonts, font: String(node.params.font ?? "") };
  const { data, error, isPlaceholderData, isPending } = useQuery({
    queryKey: ["filledLayout", layout, body],
    queryFn: ({ signal }) => api.fillLayout({ assetId: layout, body }, { signal }),
    placeholderData: keepPreviousData,
    enabled: rowValue !== undefined,
  });
  if (!rowValue) {
    const problem = "There is no row yet. Connect a list to the Fill node, or run the nodes before it.";
    return { page: layout, isLoading: false, problem, columns: {} };
  }
  const page = error ? layout : data?.asset;
  return { page, isLoading: isPending || isPlaceholderData, problem: error?.message, columns: listColumns(body.row) };
}

function buildSelector(element: Element): string {
  const { localName, parentElement } = element;
  if (!parentElement || localName === "body") return localName;
  const index = [...parentElement.children].filter((sibling) => sibling.localName === localName).indexOf(element);
  return `${buildSelector(parentElement)} > ${CSS.escape(localName)}:nth-of-type(${index + 1})`;
}

function parseTemplate(html: string | undefined): LayoutTemplate {
  // A parsed document runs no script and loads nothing.
  const document = html === undefined ? undefined : new DOMParser().parseFromString(html, "text/html");
  const boundElements = [...(document?.body.querySelectorAll(":not(script, style)") ?? [])].filter((element) =>
    [...element.childNodes].some((node) => node instanceof Text && findTemplateVariables(node.data).length > 0),
  );
  return { document, boundSelectors: boundElements.map(buildSelector) };
}

export function useLayoutTemplate(layout: string): LayoutTemplate {
  const { data: html } = useQuery({ ...queries.siteText(layout, undefined), placeholderData: keepPreviousData });
  return useMemo(() => parseTemplate(html), [html]);
}
