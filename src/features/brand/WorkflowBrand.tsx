import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactElement } from "react";
import { getThumbnailUrl } from "../../client/assets";
import type { BrandKit } from "../../core/brand/kit";
import { setWorkflowKit, useStoredBrandKit } from "../../editor/brand/brand-kits";
import { openKit } from "../../editor/brand/kit-dialog";
import { useDocument } from "../../editor/document/document";
import { insertWorkflow } from "../../editor/document/insert";
import { queries } from "../../editor/queries/queries";
import { Button } from "../../ui/Button";
import { Select } from "../../ui/form";
import { Section } from "../../ui/Section";
import styles from "./Brand.module.css";
import { KitPreview, summarizeKit } from "./KitPreview";
import { NewKitMenu } from "./NewKitMenu";

function insertLogo(logo: BrandKit["logos"][number]): void {
  insertWorkflow({
    nodes: [{ id: "logo", type: "input-image", title: logo.name, data: { assets: [logo] } }],
    edges: [],
  });
}

/** Chooses the open workflow's brand kit. */
export function WorkflowBrand(): ReactElement {
  const kitId = useDocument(({ workflow }) => workflow.context.brand) ?? "";
  const { data: storedKits = [], isSuccess } = useQuery(queries.brandKits());
  const storedKit = useStoredBrandKit();
  const options: Record<string, string> = { "": "No brand kit" };
  for (const { id, trashed, kit } of storedKits)
    if (!trashed || id === kitId) options[id] = trashed ? `${kit.name} (deleted)` : kit.name;
  options[kitId] ??= isSuccess ? "A kit that is gone" : "Loading…";
  const newButton = (
    <NewKitMenu>
      <Button variant="ghost" size="small" icon={Plus}>
        New kit
      </Button>
    </NewKitMenu>
  );
  return (
    <Section title="Brand kit" accessory={newButton}>
      {Object.keys(options).length > 1 && (
        <Select
          aria-label="Kit of this workflow"
          options={options}
          value={kitId}
          onChange={(id) => setWorkflowKit(id || undefined)}
        />
      )}
      {storedKit ? (
        <button type="button" className={styles.summary} onClick={() => openKit(storedKit)}>
          <KitPreview kit={storedKit.kit} />
          <span>{summarizeKit(storedKit.kit)}</span>
          <b>Edit kit</b>
        </button>
      ) : (
        <p className={styles.help}>A kit gives models, pickers and the audit your colours, fonts and voice.</p>
      )}
      {storedKit && storedKit.kit.logos.length > 0 && (
        <div className={styles.logoButtons}>
          {storedKit.kit.logos.map((logo) => (
            <button
              key={logo.asset}
              type="button"
              title={`Add ${logo.name} to the canvas`}
              onClick={() => insertLogo(logo)}
            >
              <img src={getThumbnailUrl(logo.asset, 96)} alt="" />
            </button>
          ))}
        </div>
      )}
    </Section>
  );
}
