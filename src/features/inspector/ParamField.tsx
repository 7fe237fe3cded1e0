import { Braces } from "lucide-react";
import { type ReactElement, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { FieldHint, Widget } from "../../core/workflow/fields";
import type { GraphNode } from "../../core/workflow/graph-node";
import { setParam, useDocument } from "../../editor/document/document";
import { IconButton } from "../../ui/Button";
import { getCompletions } from "./completions";
import { FormToggle } from "./FormSection";
import styles from "./inspector.module.css";
import { Control } from "./widgets/Control";

/** Widgets that accept template variables directly. */
const TEXT_WIDGETS: Widget[] = ["line", "text", "template"];
/** Widgets that edit an array or an object, and cannot display a string. */
const STRUCTURED_WIDGETS: Widget[] = [
  "colours",
  "crop",
  "layers",
  "schema",
  "items",
  "images",
  "page",
  "blocks",
  "mask",
];
/** Widgets whose value cannot come from a template variable. */
const LITERAL_ONLY_WIDGETS: Widget[] = ["schema", "items", "images", "page", "blocks", "mask"];

interface ParamFieldProps {
  node: GraphNode;
  name: string;
  hint: FieldHint;
  isHalfWidth: boolean;
  error?: string;
}

/** Edits the parameter `name` of `node`. A toggle switches between the field's widget and a `{{…}}` variable. */
export function ParamField({ node, name, hint, isHalfWidth, error }: ParamFieldProps): ReactElement {
  const containerRef = useRef<HTMLDivElement>(null);
  const graph = useDocument((state) => state.graph);
  const isTextWidget = TEXT_WIDGETS.includes(hint.widget);
  const canUseVariable = !isTextWidget && !LITERAL_ONLY_WIDGETS.includes(hint.widget);
  const completions = useMemo(() => (canUseVariable ? getCompletions(node, graph) : []), [canUseVariable, node, graph]);
  // True while the user edits the variable, so that the widget is not replaced when the text is briefly not a variable.
  const [isEditingVariable, setIsEditingVariable] = useState(false);
  const [lastLiteralValue, setLastLiteralValue] = useState<unknown>();

  // Show strings and numbers as entered, even if invalid, so that validation never reverts a keystroke.
  const rawValue = node.node.data[name];
  const isPrimitive = typeof rawValue === "string" || typeof rawValue === "number";
  const isStructuredWidget = STRUCTURED_WIDGETS.includes(hint.widget);
  const usesVariable =
    !isTextWidget &&
    (isEditingVariable || name in node.templates || (isStructuredWidget && isPrimitive && error !== undefined));
  const value = isPrimitive && (usesVariable || !isStructuredWidget) ? rawValue : node.params[name];

  function updateValue(nextValue: unknown): void {
    const startsVariable = !isTextWidget && !usesVariable && typeof nextValue === "string" && nextValue.includes("{{");
    if (!startsVariable) {
      setParam(node.id, name, nextValue);
      return;
    }
    setLastLiteralValue(error ? undefined : rawValue);
    // Render synchronously, then move the focus and caret to the text area that replaces the widget.
    flushSync(() => setParam(node.id, name, nextValue));
    const textArea = containerRef.current?.querySelector("textarea");
    textArea?.focus();
    textArea?.setSelectionRange(nextValue.length, nextValue.length);
  }

  function toggleVariable(): void {
    const matchingCompletion = completions.find((completion) =>
      completion.name.toLowerCase().endsWith(`.${name.toLowerCase()}`),
    );
    setIsEditingVariable(false);
    updateValue(usesVariable ? lastLiteralValue : `{{${(matchingCompletion ?? completions[0])?.name}}}`);
  }

  return (
    <div
      ref={containerRef}
      className={styles.param}
      data-half-width={isHalfWidth && !usesVariable}
      onBlurCapture={() => setIsEditingVariable(false)}
    >
      <Control
        node={node}
        name={name}
        hint={usesVariable ? { ...hint, widget: "line", placeholder: "Type {{ to choose a value" } : hint}
        error={error}
        value={value}
        onChange={(nextValue) => {
          if (usesVariable) setIsEditingVariable(true);
          updateValue(nextValue);
        }}
      />
      {(usesVariable || completions.length > 0) && (
        <IconButton
          icon={Braces}
          size="small"
          className={styles.variableToggle}
          label={`Take ${hint.label} from an earlier node`}
          aria-pressed={usesVariable}
          onClick={toggleVariable}
        />
      )}
      <FormToggle node={node} name={name} label={hint.label} />
    </div>
  );
}
