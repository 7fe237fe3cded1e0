import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { create } from "zustand";
import { dismissToast, showToast } from "../../ui/toast";
import { queries } from "../queries/queries";

const SANDBOX_WARNING_KEY = "burnish-shown-sandbox-warning";
const SANDBOX_MESSAGE = "Pages are rendered without Chromium’s sandbox.";

export const useSettingsDialog = create(() => ({ isOpen: false }));

export function showSettings(isOpen = true): void {
  useSettingsDialog.setState({ isOpen });
}

export function useSandboxWarning(): string | null | undefined {
  return useQuery(queries.browserStatus()).data?.sandboxWarning;
}

/** Shows a toast once per browser and warning, since the cause rarely changes. Settings always shows the warning, and replaces the toast, which would cover its top. */
export function useSandboxWarningToast(): void {
  const warning = useSandboxWarning();
  const { isOpen } = useSettingsDialog();
  useEffect(() => {
    if (isOpen) dismissToast(SANDBOX_MESSAGE);
    if (!warning || localStorage.getItem(SANDBOX_WARNING_KEY) === warning) return;
    localStorage.setItem(SANDBOX_WARNING_KEY, warning);
    if (!isOpen) showToast(SANDBOX_MESSAGE, { label: "Details", onClick: () => showSettings() });
  }, [warning, isOpen]);
}
