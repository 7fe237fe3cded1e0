import type { ReactElement } from "react";
import { type FieldHint, getFieldHints } from "../../core/workflow/fields";
import type { GraphNode } from "../../core/workflow/graph-node";
import type { Problem } from "../../core/workflow/problem";
import { useNodeProblems } from "../../editor/results/result-store";
import { Disclosure } from "../../ui/form";
import { Notice } from "../results/node-views/NodeNotice";
import { FormSection } from "./FormSection";
import { getHalfWidthFields } from "./field-layout";
import styles from "./inspector.module.css";
import { ParamField } from "./ParamField";
import { PromptPreview } from "./PromptPreview";

interface FieldGridProps {
  node: GraphNode;
  fields: [string, FieldHint][];
  problems: Problem[];
}

function FieldGrid({ node, fields, problems }: FieldGridProps): ReactElement | null {
  const halfWidthFields = getHalfWidthFields(fields);
  if (fields.length === 0) return null;
  return (
    <div className={styles.fields}>
      {fields.map(([name, hint]) => (
        <ParamField
          key={name}
          node={node}
          name={name}
          hint={hint}
          isHalfWidth={halfWidthFields.has(name)}
          error={problems.find(({ field }) => field === name)?.message}
        />
      ))}
    </div>
  );
}

export function SettingsTab({ node }: { node: GraphNode }): ReactElement {
  const problems = useNodeProblems(node.id);
  // A field with a problem stays visible even if its `when` condition is false, so that the user can fix it.
  const hasProblem = (name: string): boolean => problems.some(({ field }) => field === name);
  const fields = (node.definition ? getFieldHints(node.definition.params) : []).filter(
    ([name, { isVisible }]) => (isVisible?.(node.params) ?? true) || hasProblem(name),
  );
  const advancedFields = fields.filter(([, hint]) => hint.advanced);
  const standaloneProblems = problems.filter(
    ({ field }) => !fields.some(([name, hint]) => name === field && !hint.advanced),
  );
  return (
    <>
      <FieldGrid node={node} fields={fields.filter(([, hint]) => !hint.advanced)} problems={problems} />
      {advancedFields.length > 0 && (
        <Disclosure label="Advanced">
          <FieldGrid node={node} fields={advancedFields} problems={problems} />
        </Disclosure>
      )}
      {[...new Map(standaloneProblems.map((problem) => [problem.message, problem.level]))].map(([message, level]) => (
        <Notice key={message} tone={level === "warning" ? "warning" : level === "setup" ? "hint" : "error"}>
          {message}
        </Notice>
      ))}
      <PromptPreview node={node} />
      <FormSection nodeId={node.id} />
      <p className={styles.summary}>{node.definition?.summary}</p>
    </>
  );
}
