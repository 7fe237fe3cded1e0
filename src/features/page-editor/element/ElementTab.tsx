import { ArrowDown, ArrowUp, ChevronRight, Code, Copy, CornerLeftUp, MousePointerClick, Trash2 } from "lucide-react";
import { Fragment, type ReactElement, type ReactNode } from "react";
import { useStore } from "zustand";
import type { SelectedElement } from "../../../core/editing/frame-messages";
import type { Theme } from "../../../core/editing/theme";
import { formatShortcut } from "../../../editor/commands/keys";
import { Button, IconButton } from "../../../ui/Button";
import { SegmentedControl } from "../../../ui/form";
import { EmptyState } from "../../../ui/status";
import { getElementName } from "../edits";
import styles from "../PageEditor.module.css";
import type { PageEditor } from "../page-editor";
import { useTheme } from "../use-page-editor";
import { BoxSection } from "./BoxSection";
import { type ContentProps, ContentSections } from "./content-sections";
import { SourceLine } from "./SourceLine";
import { TextSection } from "./TextSection";
import { type StyleEditing, useStyleEditing } from "./use-style-editing";

const EMPTY_THEME: Theme = { colors: [], fonts: [], sizes: [] };
const MAX_ANCESTOR_COUNT = 3;

const STRUCTURE_ACTIONS = [
  { command: "move-before", icon: ArrowUp, label: "Move earlier", keys: "Alt+ArrowUp" },
  { command: "move-after", icon: ArrowDown, label: "Move later", keys: "Alt+ArrowDown" },
  { command: "duplicate", icon: Copy, label: "Duplicate", keys: "Mod+D" },
  { command: "remove", icon: Trash2, label: "Delete", keys: "Delete" },
] as const;

interface ElementTabProps {
  editor: PageEditor;
  /** Is shown beside the element's name. */
  renderAction?(element: SelectedElement): ReactNode;
  /** Continues the sentence about the element's source. */
  renderNote?(element: SelectedElement): ReactNode;
  /** Replaces the sections for the element's text, image and link. */
  renderContent?(element: SelectedElement): ReactNode;
}

function Toolbar({ editor, element, editing }: ContentProps & { editing: StyleEditing }): ReactElement {
  const location = editing.source?.source;
  const parent = element.ancestors.at(-1);
  const isAvailable = {
    "move-before": element.hasPreviousSibling,
    "move-after": element.hasNextSibling,
    duplicate: parent,
    remove: parent,
  };
  return (
    <div className={styles.toolbar}>
      <IconButton
        icon={CornerLeftUp}
        label="Select the parent"
        disabled={!parent}
        onClick={() => editor.selectElement(parent?.selector ?? null)}
      />
      <IconButton
        icon={Code}
        label="Show in the code"
        disabled={!location}
        onClick={() => location && editor.store.setState({ codeLocation: { ...location } })}
      />
      {STRUCTURE_ACTIONS.map(({ command, keys, ...props }) => (
        <IconButton
          key={command}
          {...props}
          shortcut={formatShortcut(keys)}
          disabled={!isAvailable[command]}
          onClick={() => editor.connection?.send({ type: "restructure", command })}
        />
      ))}
    </div>
  );
}

function Ancestors({ editor, element }: ContentProps): ReactElement {
  return (
    <nav className={styles.ancestors} aria-label="Parents">
      {element.ancestors.slice(-MAX_ANCESTOR_COUNT).map(({ selector, label }) => (
        <Fragment key={selector}>
          <button type="button" title={`Select ${label}`} onClick={() => editor.selectElement(selector)}>
            {label}
          </button>
          <ChevronRight aria-hidden />
        </Fragment>
      ))}
      <span>{element.tagName}</span>
    </nav>
  );
}

function StyleOptionControls({ editor, editing }: { editor: PageEditor; editing: StyleEditing }): ReactElement {
  // A layout of a fixed size becomes an image, which has one state and one width.
  const hasFixedSize = useStore(editor.store, ({ layoutSize }) => layoutSize !== undefined);
  const { options, setOptions, group, width } = editing;
  const groupLabel = group && group.elementCount > 1 ? `All ${group.elementCount} like it` : "All like it";
  return (
    <div className={styles.options}>
      <SegmentedControl
        label="Elements"
        options={{ element: "This one", rule: groupLabel }}
        value={options.scope}
        onChange={(scope) => setOptions({ scope })}
      />
      {!hasFixedSize && (
        <>
          <SegmentedControl
            label="State"
            options={{ default: "Normal", hover: "Hover", focus: "Focus" }}
            value={options.state}
            onChange={(state) => setOptions({ state })}
          />
          <SegmentedControl
            label="Widths"
            options={{ all: "All widths", narrower: `Up to ${width} px` }}
            value={options.widths}
            onChange={(widths) => setOptions({ widths })}
          />
        </>
      )}
    </div>
  );
}

function ElementPanel({
  editor,
  element,
  renderAction,
  renderNote,
  renderContent,
}: ElementTabProps & ContentProps): ReactElement {
  const editing = useStyleEditing(editor, element);
  const theme = useTheme(editor).data ?? EMPTY_THEME;
  const name = getElementName(element);
  const refusal = editing.source?.markupRefusal ?? (element.hasOwnText ? editing.source?.textRefusal : null);
  const hasText = element.text !== "" || element.tagName === "svg" || /^(input|textarea|i|span)$/.test(element.tagName);
  const props = { editor, element };
  return (
    <div className={styles.tab} data-page-editor>
      <div className={styles.elementHeader}>
        <div className={styles.elementName}>
          <h2 title={name}>{name}</h2>
          {renderAction?.(element)}
        </div>
        <Ancestors {...props} />
        <Toolbar {...props} editing={editing} />
      </div>
      {refusal && <p className={styles.notice}>{refusal.message}</p>}
      {renderContent?.(element)}
      <StyleOptionControls editor={editor} editing={editing} />
      {!renderContent && !element.hasOwnText && <ContentSections {...props} />}
      {hasText && <TextSection editing={editing} theme={theme} />}
      {!(element.isSvg && element.hasOwnText) && <BoxSection editing={editing} theme={theme} />}
      {!renderContent && element.hasOwnText && <ContentSections {...props} />}
      <SourceLine editor={editor} editing={editing}>
        {renderNote?.(element)}
      </SourceLine>
    </div>
  );
}

/** The controls for the element that is selected in the live page. */
export function ElementTab(props: ElementTabProps): ReactElement {
  const { editor } = props;
  const element = useStore(editor.store, ({ selection }) => selection);
  if (element) return <ElementPanel key={element.selector} {...props} element={element} />;

  function selectPage(): void {
    editor.selectElement("body");
    editor.connection?.iframe.focus();
  }
  return (
    <EmptyState icon={MousePointerClick} action={<Button onClick={selectPage}>Select the page</Button>}>
      Click text and type, or click any element to change its look. The arrow keys move the selection.
    </EmptyState>
  );
}
