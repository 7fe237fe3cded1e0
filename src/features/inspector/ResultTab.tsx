import { Copy, Play } from "lucide-react";
import { type ReactElement, useState } from "react";
import { flattenValue, toText, type Value } from "../../core/values";
import type { GraphNode } from "../../core/workflow/graph-node";
import type { Step } from "../../core/workflow/run";
import { useSteps } from "../../editor/results/result-store";
import { getNodeFiles } from "../../editor/results/saved-files";
import { Button } from "../../ui/Button";
import { copyText } from "../../ui/clipboard";
import { Section } from "../../ui/Section";
import { EmptyState } from "../../ui/status";
import { getMainOutput, getValueCells, isVisualValue } from "../results/cells";
import { DownloadAllButton, FileList } from "../results/node-views/FilesBody";
import { ImageGrid } from "../results/node-views/ImageGrid";
import { getFlags, Notice } from "../results/node-views/NodeNotice";
import { getVerdict, Scores } from "../results/node-views/Scores";
import { StepPlaceholder } from "../results/node-views/StepPlaceholder";
import { Provenance } from "../results/Provenance";
import { StepErrorAction } from "../results/StepErrorAction";
import { ValueLines } from "../results/ValueLines";
import { EditRequestForm } from "../results/viewer/EditRequestForm";
import { ItemSelect } from "./ItemSelect";
import styles from "./inspector.module.css";

function PortOutput({ node, step, value }: { node: GraphNode; step: Step; value: Value }): ReactElement {
  if (!flattenValue(value).some(isVisualValue)) {
    return (
      <div className={styles.output}>
        <ValueLines value={value} />
        <Button size="small" icon={Copy} onClick={() => copyText(toText(value))}>
          Copy
        </Button>
      </div>
    );
  }
  return (
    <>
      <div className={styles.squareGrid}>
        <ImageGrid node={node} cells={getValueCells(value, step.path, step)} />
      </div>
      {value.type === "image" && <EditRequestForm nodeId={node.id} image={value} />}
    </>
  );
}

function StepOutputs({ node, step }: { node: GraphNode; step: Step }): ReactElement {
  const verdict = node.definition?.view === "scores" && getVerdict(step);
  if (step.status === "failed") {
    return (
      <Notice tone="error" action={<StepErrorAction step={step} />}>
        {step.error?.message ?? "Failed."}
      </Notice>
    );
  }
  if (step.error && step.status === "skipped") return <Notice tone="hint">{`Skipped. ${step.error.message}`}</Notice>;
  if (step.status !== "done") return <StepPlaceholder step={step} layout="row" />;
  if (verdict)
    return (
      <div>
        <Scores node={node} step={step} verdict={verdict} showsReasons />
      </div>
    );
  const ports = node.outputs.filter((port) => step.outputs[port.id] && port.mode !== "indexed");
  return (
    <>
      {ports.map(({ id, label }) => (
        <Section key={id} title={label}>
          <PortOutput node={node} step={step} value={step.outputs[id] as Value} />
        </Section>
      ))}
    </>
  );
}

export function ResultTab({ node }: { node: GraphNode }): ReactElement {
  const steps = useSteps(node.id);
  const [itemIndex, setItemIndex] = useState(() =>
    Math.max(
      0,
      steps.findIndex(({ status }) => status === "failed"),
    ),
  );
  const step = steps[itemIndex] ?? steps[0];
  if (!step)
    return <EmptyState icon={Play}>Nothing yet. Run the workflow, and this node's result appears here.</EmptyState>;
  const files = getNodeFiles(steps);
  return (
    <>
      <ItemSelect node={node} paths={steps.map(({ path }) => path)} value={itemIndex} onChange={setItemIndex} />
      <StepOutputs node={node} step={step} />
      {[...new Set(getFlags(node, steps))].map((flag) => (
        <Notice key={flag} tone="warning">
          {flag}
        </Notice>
      ))}
      {files[0] && (
        <Section
          title="Saved"
          accessory={files.length > 1 && <DownloadAllButton nodeIds={[node.id]} fileCount={files.length} />}
        >
          <p className={styles.help}>In {files[0].path.replace(/[^\\/]+$/, "")}</p>
          <FileList files={files} />
        </Section>
      )}
      <Provenance source={step} output={getMainOutput(step)} />
    </>
  );
}
