import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { api } from "../../client/api";
import { addBrandFonts, type BrandKit, type StoredBrandKit } from "../../core/brand/kit";
import { formatCount } from "../../core/format";
import type { Font } from "../../core/values";
import { showErrorToast, showToast } from "../../ui/toast";
import { editWorkflow, useDocument } from "../document/document";
import { withField } from "../document/structural-sharing";
import { queries, queryClient } from "../queries/queries";

/** Returns the kit of the open workflow. */
export function useStoredBrandKit(): StoredBrandKit | undefined {
  const kitId = useDocument(({ workflow }) => workflow.context.brand);
  const { data: storedKits } = useQuery({ ...queries.brandKits(), enabled: kitId !== undefined });
  return storedKits?.find(({ id }) => id === kitId);
}

export function useBrandKit(): BrandKit | undefined {
  return useStoredBrandKit()?.kit;
}

/** Reads the cache, which `BrandKitDialog` keeps current. */
export function getBrandKit(): BrandKit | undefined {
  const kitId = useDocument.getState().workflow.context.brand;
  return queryClient.getQueryData(queries.brandKits().queryKey)?.find(({ id }) => id === kitId)?.kit;
}

/** Returns the font files of the open workflow and of its kit. */
export function useAllFonts(): Font[] {
  const [fonts, kit] = [useDocument(({ workflow }) => workflow.fonts), useBrandKit()];
  return useMemo(() => addBrandFonts(fonts, kit), [fonts, kit]);
}

export function getOpenWorkflowFonts(): Font[] {
  return addBrandFonts(useDocument.getState().workflow.fonts, getBrandKit());
}

export function setWorkflowKit(kitId: string | undefined): void {
  editWorkflow(({ context }) => ({ context: withField(context, "brand", kitId) }));
}

export function restoreKit(kitId: string): void {
  api.restoreBrandKit({ kitId }).catch(showErrorToast);
}

export async function trashKit(kitId: string): Promise<void> {
  const { kit, workflowCount } = await api.trashBrandKit({ kitId });
  const usage = workflowCount > 0 ? ` It stays in ${formatCount(workflowCount, "workflow")}.` : "";
  showToast(`Deleted “${kit.name}”.${usage}`, { label: "Undo", onClick: () => restoreKit(kitId) });
}
