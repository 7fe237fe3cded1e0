import type { ReactElement } from "react";
import { Panel, PanelBody } from "../../ui/Panel";
import { addTemplate } from "./add-template";
import { TemplateGrid } from "./TemplateGrid";

/** The side panel that inserts a template into the open workflow. */
export function TemplatesPanel(): ReactElement {
  return (
    <Panel title="Templates">
      <PanelBody>
        <TemplateGrid onChoose={addTemplate} />
      </PanelBody>
    </Panel>
  );
}
