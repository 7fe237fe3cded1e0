import { type ReactElement, useDeferredValue } from "react";
import { formatCount } from "../../core/format";
import { getSelectionCommands } from "../../editor/commands";
import { useDocument } from "../../editor/document/document";
import { useView } from "../../editor/session/view";
import { Panel, PanelBody } from "../../ui/Panel";
import { Section } from "../../ui/Section";
import styles from "./inspector.module.css";
import { NodeInspector } from "./NodeInspector";
import { NodeLinks } from "./NodeLink";
import { WorkflowInspector } from "./WorkflowInspector";

const MAX_LISTED_NODES = 20;

function SelectionInspector({ ids }: { ids: string[] }): ReactElement {
  // Subscribe to `groups`, because the available commands depend on them.
  useDocument((state) => state.workflow.groups);
  return (
    <Panel title={formatCount(ids.length, "node")}>
      <PanelBody>
        <div>
          {getSelectionCommands().map(({ label, icon: Icon, shortcut, run }) => (
            <button key={label} type="button" className={styles.link} onClick={run}>
              {Icon ? <Icon aria-hidden /> : <i className="lucide" />}
              <span>{label}</span>
              {shortcut && <kbd>{shortcut}</kbd>}
            </button>
          ))}
        </div>
        <Section title="Selected">
          <NodeLinks ids={ids} limit={MAX_LISTED_NODES} />
        </Section>
      </PanelBody>
    </Panel>
  );
}

/** The right-hand panel. It shows the selected nodes, or the workflow if no node is selected. */
export function Inspector(): ReactElement {
  // The selection is deferred, so that rendering the panel does not delay the start of a drag.
  const selectedIds = useDeferredValue(useView((view) => view.selectedNodeIds));
  const [id] = selectedIds;
  if (selectedIds.length > 1) return <SelectionInspector ids={selectedIds} />;
  return id === undefined ? <WorkflowInspector /> : <NodeInspector key={id} id={id} />;
}
