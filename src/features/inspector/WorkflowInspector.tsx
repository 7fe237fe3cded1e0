import { MousePointerClick, Plus } from "lucide-react";
import type { ReactElement } from "react";
import { formatCount, joinLabels } from "../../core/format";
import { useDocument } from "../../editor/document/document";
import { useWorkflowProblems } from "../../editor/results/result-store";
import { showPanel } from "../../editor/session/view";
import { Button } from "../../ui/Button";
import { Panel, PanelBody } from "../../ui/Panel";
import { Section } from "../../ui/Section";
import { Badge, EmptyState } from "../../ui/status";
import { WorkflowBrand } from "../brand/WorkflowBrand";
import { FontSection } from "./FontSection";
import { FormSection } from "./FormSection";
import styles from "./inspector.module.css";
import { HiddenCount, NodeLink, NodeLinks } from "./NodeLink";

const MAX_LISTED_PROBLEMS = 20;
const MAX_LISTED_WAVES = 30;
const MAX_NODES_PER_WAVE = 6;

function ProblemSection(): ReactElement | null {
  const problems = useWorkflowProblems();
  if (problems.length === 0) return null;
  return (
    <Section title="To fix before running" accessory={<Badge variant="accent">{problems.length}</Badge>}>
      <ul>
        {problems.slice(0, MAX_LISTED_PROBLEMS).map(({ nodeId, message }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two problems can have the same node and message
          <li key={index}>{nodeId ? <NodeLink id={nodeId}>{message}</NodeLink> : message}</li>
        ))}
      </ul>
      <HiddenCount totalCount={problems.length} limit={MAX_LISTED_PROBLEMS} />
    </Section>
  );
}

function PlanSection(): ReactElement {
  const waves = useDocument((state) => state.graph.waves);
  if (waves.length === 0) {
    const browseButton = (
      <Button icon={Plus} onClick={() => showPanel("palette")}>
        Browse nodes
      </Button>
    );
    return (
      <EmptyState icon={MousePointerClick} action={browseButton}>
        A node's settings and results appear here when you select it.
      </EmptyState>
    );
  }
  const sizeLabel = joinLabels(formatCount(waves.flat().length, "node"), formatCount(waves.length, "wave"));
  return (
    <Section title="Plan" accessory={sizeLabel}>
      <ol className={styles.waves}>
        {waves.slice(0, MAX_LISTED_WAVES).map((wave) => (
          <li key={wave[0]}>
            <NodeLinks ids={wave} limit={MAX_NODES_PER_WAVE} />
          </li>
        ))}
      </ol>
      <HiddenCount totalCount={waves.length} limit={MAX_LISTED_WAVES} />
      <p className={styles.help}>Each step starts as soon as its own inputs are ready.</p>
    </Section>
  );
}

export function WorkflowInspector(): ReactElement {
  return (
    <Panel title="Workflow">
      <PanelBody>
        <ProblemSection />
        <PlanSection />
        <FormSection />
        <WorkflowBrand />
        <FontSection />
      </PanelBody>
    </Panel>
  );
}
