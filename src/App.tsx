import type { ReactElement } from "react";
import { useRoute } from "./editor/session/route";
import { useSandboxWarningToast, useSettingsDialog } from "./editor/session/settings-dialog";
import { BrandKitDialog } from "./features/brand/BrandKitDialog";
import { FormPage } from "./features/form/FormPage";
import { Home } from "./features/home/Home";
import { UrlImportStatus } from "./features/home/UrlImportStatus";
import { SettingsDialog } from "./features/settings/SettingsDialog";
import { Studio } from "./features/shell/Studio";
import { Toasts } from "./ui/toast";

export function App(): ReactElement {
  const workflowId = useRoute((route) => route.workflowId);
  const WorkflowScreen = useRoute((route) => route.isForm) ? FormPage : Studio;
  const isSettingsOpen = useSettingsDialog(({ isOpen }) => isOpen);
  useSandboxWarningToast();
  return (
    <>
      {workflowId ? <WorkflowScreen key={workflowId} workflowId={workflowId} /> : <Home />}
      {isSettingsOpen && <SettingsDialog />}
      <BrandKitDialog />
      <UrlImportStatus />
      <Toasts />
    </>
  );
}
