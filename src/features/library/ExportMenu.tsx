import { Download, FileArchive, FileBraces } from "lucide-react";
import type { ReactElement } from "react";
import { getApiUrl } from "../../core/api/client";
import { flushSave } from "../../editor/autosave/autosave";
import { useDocument } from "../../editor/document/document";
import { Button } from "../../ui/Button";
import { startDownload } from "../../ui/download";
import { Menu, type MenuItem } from "../../ui/Menu";
import { showErrorToast } from "../../ui/toast";

function exportWorkflow(format: "json" | "zip"): void {
  flushSave().then(
    () => startDownload(getApiUrl("exportWorkflow", { workflowId: useDocument.getState().id, format })),
    showErrorToast,
  );
}

const MENU_ITEMS: MenuItem[] = [
  { label: "Workflow with its files", hint: "zip", heading: "", icon: FileArchive, run: () => exportWorkflow("zip") },
  { label: "Workflow alone", hint: "JSON", icon: FileBraces, run: () => exportWorkflow("json") },
];

/** `leadingItems` are listed before the workflow's own formats. */
export function ExportMenu({ leadingItems }: { leadingItems: MenuItem[] }): ReactElement {
  return (
    <Menu items={[...leadingItems, ...MENU_ITEMS]}>
      <Button icon={Download}>Export</Button>
    </Menu>
  );
}
