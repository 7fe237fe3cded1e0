import { useQuery } from "@tanstack/react-query";
import { Download, Info } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import { api } from "../../client/api";
import { BRAND_BLOCK_KEY, describeBrandKit } from "../../core/brand/context-block";
import type { BrandFormat, BrandKit } from "../../core/brand/kit";
import { type ErrorInfo, toErrorInfo } from "../../core/errors";
import { formatCount } from "../../core/format";
import { setWorkflowKit } from "../../editor/brand/brand-kits";
import { hasUnsavedEdits, type KitDraft, showKitDraft, useKitDialog } from "../../editor/brand/kit-dialog";
import { queries, queryClient } from "../../editor/queries/queries";
import { useRoute } from "../../editor/session/route";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { startDownload } from "../../ui/download";
import { Disclosure, Input, TextArea } from "../../ui/form";
import { Menu } from "../../ui/Menu";
import { ColorSection } from "./ColorSection";
import { FontSection } from "./FontSection";
import styles from "./KitEditor.module.css";
import { KitSection, updateKit } from "./kit-editing";
import { LogoSection } from "./LogoSection";
import { TokenSection } from "./TokenSection";
import { TypeScaleSection } from "./TypeScaleSection";

const EXPORTS: { format: BrandFormat; label: string; fileName: string }[] = [
  { format: "design-md", label: "DESIGN.md", fileName: "DESIGN.md" },
  { format: "tokens", label: "Design tokens", fileName: "brand.tokens.json" },
  { format: "css", label: "CSS variables", fileName: "brand.css" },
];

/** A kit that is made in an open workflow becomes its kit. */
async function saveDraft({ kit, base }: KitDraft): Promise<void> {
  const { id } = await (base
    ? api.saveBrandKit({ kitId: base.id, body: { revision: base.revision, kit } })
    : api.createBrandKit({ body: kit }));
  await queryClient.invalidateQueries(queries.brandKits());
  if (!base && useRoute.getState().workflowId) setWorkflowKit(id);
  useKitDialog.setState({ draft: undefined });
}

async function exportKit(kit: BrandKit, format: BrandFormat, fileName: string): Promise<void> {
  startDownload(await (await api.exportBrandKit({ format, body: kit })).blob(), fileName);
}

function ProseField({
  field,
  label,
  placeholder,
  kit,
}: {
  field: "voice" | "guidelines";
  label: string;
  placeholder: string;
  kit: BrandKit;
}): ReactElement {
  return (
    <KitSection title={label}>
      <TextArea
        className={styles.prose}
        aria-label={label}
        rows={3}
        placeholder={placeholder}
        value={kit[field]}
        onChange={({ target }) => updateKit(() => ({ [field]: target.value }))}
      />
    </KitSection>
  );
}

function KitEditor({ draft }: { draft: KitDraft }): ReactElement {
  const { kit, warnings, base } = draft;
  const [error, setError] = useState<ErrorInfo>();
  const [isSaving, setIsSaving] = useState(false);
  const isUploading = useKitDialog(({ uploadCount }) => uploadCount > 0);
  const isDirty = hasUnsavedEdits(draft);
  useEffect(() => {
    if (!isDirty) return;
    const warnOnLeave = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", warnOnLeave);
    return () => removeEventListener("beforeunload", warnOnLeave);
  }, [isDirty]);

  const showError = (cause: unknown): void => setError(toErrorInfo(cause));
  function saveKit(savedDraft: KitDraft): void {
    setIsSaving(true);
    saveDraft(savedDraft)
      .catch(showError)
      .finally(() => setIsSaving(false));
  }

  const exportItems = EXPORTS.map(({ format, label, fileName }) => ({
    label,
    run: () => exportKit(kit, format, fileName).catch(showError),
  }));
  const actions = (
    <>
      <Menu items={exportItems}>
        <Button icon={Download}>Export</Button>
      </Menu>
      <Button type="submit" form="brand-kit" variant="primary" disabled={isSaving || isUploading}>
        {isUploading ? "Uploading…" : "Save kit"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={base ? "Brand kit" : "New brand kit"}
      size="wide"
      actions={actions}
      onClose={() => !isSaving && showKitDraft(undefined)}
    >
      {error && (
        <div className={styles.error} role="alert">
          <p>{error.code === "conflict" ? "This kit was changed elsewhere while you edited it." : error.message}</p>
          {error.code === "conflict" && (
            <Button
              size="small"
              disabled={isSaving}
              onClick={() => saveKit({ warnings, kit: { ...kit, name: `${kit.name} copy` } })}
            >
              Save as a new kit
            </Button>
          )}
        </div>
      )}
      <form
        id="brand-kit"
        className={styles.editor}
        onSubmit={(event) => {
          event.preventDefault();
          saveKit(draft);
        }}
        onKeyDown={(event) => {
          // Enter in one of the many fields would otherwise save and close the editor.
          if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
        }}
      >
        <div>
          <Input
            className={styles.kitName}
            aria-label="Kit name"
            required
            value={kit.name}
            onChange={({ target }) => updateKit(() => ({ name: target.value }))}
          />
          {base && base.workflowCount > 0 && (
            <p className={styles.help}>Saving changes the kit in {formatCount(base.workflowCount, "workflow")}.</p>
          )}
        </div>
        {warnings.length > 0 && (
          <div className={styles.notice}>
            <Info aria-hidden />
            <div>
              {warnings.map((warning) => (
                <p key={warning}>{warning}</p>
              ))}
            </div>
          </div>
        )}
        <ColorSection kit={kit} />
        <FontSection kit={kit} />
        <TypeScaleSection kit={kit} />
        <LogoSection kit={kit} />
        <ProseField kit={kit} field="voice" label="Voice" placeholder="Warm, plain and brief. No exclamation marks." />
        <ProseField
          kit={kit}
          field="guidelines"
          label="Guidelines"
          placeholder="Any further rules, such as how to use photos."
        />
        <TokenSection kit={kit} />
        <Disclosure label="What models read">
          <p
            className={styles.help}
          >{`Every model gets this text. To place it in a prompt, write {{context.${BRAND_BLOCK_KEY}}}.`}</p>
          <pre className={styles.modelText}>{describeBrandKit(kit)}</pre>
        </Disclosure>
      </form>
    </Dialog>
  );
}

export function BrandKitDialog(): ReactNode {
  // `getBrandKit` reads the cache, which stays current only while the query has an observer.
  useQuery({ ...queries.brandKits(), notifyOnChangeProps: [] });
  const draft = useKitDialog((state) => state.draft);
  return draft && <KitEditor draft={draft} />;
}
