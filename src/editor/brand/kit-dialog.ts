import { create } from "zustand";
import { api } from "../../client/api";
import { type BrandDraft, type BrandKit, createEmptyKit, type StoredBrandKit } from "../../core/brand/kit";
import { chooseFiles } from "../../ui/choose-files";
import { showErrorToast, showToast, withProgressToast } from "../../ui/toast";
import { isDeepEqual } from "../document/structural-sharing";

const SITE_FILE_PATTERN = /\.(zip|html?)$/i;

export interface KitDraft extends BrandDraft {
  /** The stored kit that Save replaces. Undefined for a new kit. */
  base?: StoredBrandKit;
}

/** The kit editor is open while there is a draft. It is modal, so no call can start on edits that are not saved. */
export const useKitDialog = create<{ draft?: KitDraft; uploadCount: number }>(() => ({ uploadCount: 0 }));

const BLANK_KIT: BrandKit = createEmptyKit("New brand");

export function hasUnsavedEdits({ kit, base }: KitDraft): boolean {
  return !isDeepEqual(kit, base?.kit ?? BLANK_KIT);
}

/** Replaces the draft in the editor, or closes the editor. Unsaved edits can be brought back from a toast. */
export function showKitDraft(draft: KitDraft | undefined): void {
  const previousDraft = useKitDialog.getState().draft;
  useKitDialog.setState({ draft });
  if (previousDraft && previousDraft !== draft && hasUnsavedEdits(previousDraft))
    showToast(`Your changes to “${previousDraft.kit.name}” were not saved.`, {
      label: "Undo",
      onClick: () => showKitDraft(previousDraft),
    });
}

export function openKit(base: StoredBrandKit): void {
  showKitDraft({ kit: base.kit, warnings: [], base });
}

export function openNewKit(): void {
  showKitDraft({ kit: BLANK_KIT, warnings: [] });
}

/** A double click starts two requests, of which only the second may open the editor. */
let latestRequest: Promise<BrandDraft> | undefined;

async function openBrandSource(name: string, readDraft: (signal: AbortSignal) => Promise<BrandDraft>): Promise<void> {
  const request = withProgressToast(`Reading ${name}…`, readDraft);
  latestRequest = request;
  await request.then((draft) => request === latestRequest && showKitDraft(draft), showErrorToast);
}

export function openSiteBrand(assetId: string): void {
  void openBrandSource("the site", (signal) => api.readSiteBrand({ assetId }, { signal }));
}

async function readBrandSource(file: File, signal: AbortSignal): Promise<BrandDraft> {
  const { name } = file;
  if (!SITE_FILE_PATTERN.test(name)) return api.readBrandFile({ name, body: file }, { signal });
  const { asset } = await api.uploadAsset({ name, as: "page", body: file }, { signal });
  const { kit, warnings } = await api.readSiteBrand({ assetId: asset }, { signal });
  return { kit: { ...kit, name: name.replace(SITE_FILE_PATTERN, "") }, warnings };
}

export async function chooseBrandSource(accept: string): Promise<void> {
  const [file] = await chooseFiles({ accept });
  if (file) await openBrandSource(file.name, (signal) => readBrandSource(file, signal));
}
