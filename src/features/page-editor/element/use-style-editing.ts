import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useStore } from "zustand";
import { api } from "../../../client/api";
import type { SelectedElement } from "../../../core/editing/frame-messages";
import type { ElementGroup, ElementSource } from "../../../core/editing/inspection";
import type { ElementState, Patch } from "../../../core/editing/patch";
import { useEditDraft } from "../../../editor/drafts/edit-drafts";
import { forceElementState, usePageViewport } from "../../../editor/session/page-viewport";
import { toHexColor } from "../colors";
import type { PageEditor } from "../page-editor";

/** The strip's width is inspected once a drag has rested for this long. */
const WIDTH_DELAY_MS = 300;

/** Where a style edit applies. */
export interface StyleOptions {
  scope: "element" | "rule";
  state: "default" | "hover" | "focus";
  widths: "all" | "narrower";
}

export interface StyleEditing {
  element: SelectedElement;
  /** Undefined until the server has inspected the element. */
  source: ElementSource | undefined;
  sourceError: Error | null;
  options: StyleOptions;
  setOptions(changes: Partial<StyleOptions>): void;
  /** The state that patches name. It is `dark` while the page is shown in dark mode. */
  state: ElementState;
  /** The property whose control was used last. The rule that the panel names is this property's. */
  activeProperty: string;
  group: ElementGroup | undefined;
  width: number;
  /** The colors of the image behind the text. */
  backdropSamples: string[] | undefined;
  /** Gives each of `properties` the same value, as part of the current gesture. */
  setStyle(properties: string[], value: string, previewValue?: string): void;
  /** The columns of a layout's row that hold a color, which is in hex notation here. */
  colorColumns: [name: string, color: string][];
  /** Returns the props that make `property` the active one when the pointer or the focus enters an element. */
  getActivationProps(property: string): Record<"onFocusCapture" | "onPointerDownCapture", () => void>;
  endGesture(): void;
}

function useRestingWidth(width: number): number {
  const [restingWidth, setRestingWidth] = useState(width);
  useEffect(() => {
    const timeoutId = setTimeout(setRestingWidth, WIDTH_DELAY_MS, width);
    return () => clearTimeout(timeoutId);
  }, [width]);
  return restingWidth;
}

/** The state of the Element tab for one selected element. */
export function useStyleEditing(editor: PageEditor, element: SelectedElement): StyleEditing {
  const [options, setOptions] = useState<StyleOptions>({ scope: "element", state: "default", widths: "all" });
  const textProperty = element.isSvg ? "fill" : "color";
  const [activeProperty, setActiveProperty] = useState(element.hasOwnText ? textProperty : "background-color");
  const isDark = usePageViewport(({ scheme }) => scheme === "dark");
  const isIdle = useStore(editor.store, ({ pendingCount }) => pendingCount === 0);
  const width = usePageViewport(editor.context.getWidth);
  const { target, path } = editor.context;
  const { page: assetId } = useEditDraft(target);
  const { selector, styles } = element;
  const state = options.state === "default" && isDark ? "dark" : options.state;
  const body = { path, width: useRestingWidth(width), selector, state } as const;
  const { data: source, error: sourceError } = useQuery({
    queryKey: ["elementSource", assetId, body],
    queryFn: ({ signal }) =>
      api.inspectElement({ assetId, body: { ...body, properties: Object.keys(styles) } }, { signal }),
    placeholderData: (previousSource) => previousSource,
    // While an edit is pending, `selector` can be that of an element which the draft does not have yet.
    enabled: isIdle,
  });
  const shownPage = useStore(editor.store, (editorState) => editorState.shownPage);
  const backdropBody = { path, width: body.width, selector, scheme: isDark ? "dark" : "light" } as const;
  const { data: backdrop } = useQuery({
    queryKey: ["backdrop", shownPage, backdropBody],
    queryFn: ({ signal }) => api.sampleBackdrop({ assetId: shownPage, body: backdropBody }, { signal }),
    placeholderData: (previousBackdrop) => previousBackdrop,
    enabled: element.hasOwnText && !element.isSvg && !element.backdrop,
  });
  const getGroup = (property: string): ElementGroup | undefined => source?.properties[property]?.group ?? source?.group;
  const group = getGroup(activeProperty);

  const groupSelector = options.scope === "rule" ? group?.selector : undefined;
  useEffect(() => {
    editor.store.setState({ groupSelector });
    return () => editor.store.setState({ groupSelector: undefined });
  }, [editor, groupSelector]);
  useEffect(() => {
    if (options.state === "default") return;
    forceElementState({ selector, state: options.state });
    return () => forceElementState(null);
  }, [selector, options.state]);

  function setStyle(properties: string[], value: string, previewValue = value): void {
    const { scope, widths } = options;
    const maxWidth = widths === "narrower" ? width : undefined;
    const previews = properties.map((property) => ({
      patch: { type: "style", selector, property, value: previewValue, scope, state, maxWidth } satisfies Patch,
      groupSelector: scope === "rule" ? getGroup(property)?.selector : undefined,
    }));
    const conditions = [
      scope === "rule" && "on all elements like it",
      { default: "", dark: "in dark mode", hover: "on hover", focus: "on focus" }[state],
      maxWidth && `at ${maxWidth} px and narrower`,
    ];
    editor.applyEdit({
      gestureKey: JSON.stringify([selector, properties, scope, state, maxWidth]),
      instruction: `${[`Set ${properties.join(" and ")} to ${value}`, ...conditions].filter(Boolean).join(", ")}.`,
      patches: previews.map(({ patch }) => ({ ...patch, value })),
      previews,
    });
  }

  return {
    element,
    source,
    sourceError,
    options,
    setOptions: (changes) => setOptions({ ...options, ...changes }),
    state,
    activeProperty,
    group,
    width,
    backdropSamples: backdrop?.colors,
    setStyle,
    colorColumns: Object.entries(editor.context.columns ?? {}).flatMap(([name, cell]): [string, string][] => {
      // A number such as 120 would be read as hex digits.
      const color = CSS.supports("color", cell) && toHexColor(cell);
      return color ? [[name, color]] : [];
    }),
    getActivationProps: (property) => ({
      onFocusCapture: () => setActiveProperty(property),
      onPointerDownCapture: () => setActiveProperty(property),
    }),
    endGesture: editor.endGesture,
  };
}
