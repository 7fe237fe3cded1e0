import { useQuery } from "@tanstack/react-query";
import { Copy, Ellipsis, Plus, Trash2 } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { StoredBrandKit } from "../../core/brand/kit";
import { restoreKit, trashKit } from "../../editor/brand/brand-kits";
import { openKit, showKitDraft } from "../../editor/brand/kit-dialog";
import { queries } from "../../editor/queries/queries";
import { Button } from "../../ui/Button";
import { Menu, type MenuItem } from "../../ui/Menu";
import { showErrorToast } from "../../ui/toast";
import { KitPreview, summarizeKit } from "../brand/KitPreview";
import { NewKitMenu } from "../brand/NewKitMenu";
import tiles from "../library/Tile.module.css";
import styles from "./BrandKits.module.css";
import homeStyles from "./Home.module.css";

function KitTile({ storedKit }: { storedKit: StoredBrandKit }): ReactElement {
  const { id, trashed, kit } = storedKit;
  const menuItems: MenuItem[] = [
    {
      label: "Duplicate…",
      icon: Copy,
      run: () => showKitDraft({ kit: { ...kit, name: `${kit.name} copy` }, warnings: [] }),
    },
    { label: "Delete", icon: Trash2, run: () => trashKit(id).catch(showErrorToast) },
  ];
  return (
    <li className={tiles.tile}>
      <button type="button" className={tiles.link} onClick={() => openKit(storedKit)}>
        <KitPreview kit={kit} className={styles.preview} />
        <span className={tiles.name}>
          <span title={kit.name}>{kit.name}</span>
        </span>
        <span className={styles.detail}>{summarizeKit(kit)}</span>
      </button>
      {trashed ? (
        <Button className={tiles.action} aria-label={`Restore ${kit.name}`} onClick={() => restoreKit(id)}>
          Restore
        </Button>
      ) : (
        <Menu items={menuItems}>
          <Button
            className={tiles.action}
            variant="ghost"
            icon={Ellipsis}
            aria-label={`Actions for the kit ${kit.name}`}
          />
        </Menu>
      )}
    </li>
  );
}

/** Lists the workspace's brand kits, or the deleted ones. */
export function BrandKits(): ReactElement {
  const { data: storedKits = [], error } = useQuery({ ...queries.brandKits(), staleTime: 0 });
  const [isTrashRequested, setIsTrashRequested] = useState(false);
  const hasTrashedKits = storedKits.some(({ trashed }) => trashed);
  if (isTrashRequested && !hasTrashedKits) setIsTrashRequested(false);
  const listedKits = storedKits.filter(({ trashed }) => trashed === isTrashRequested);
  return (
    <section className={homeStyles.section} aria-labelledby="brand-kits">
      <header>
        <h2 id="brand-kits">{isTrashRequested ? "Deleted brand kits" : "Brand kits"}</h2>
        {hasTrashedKits && (
          <Button
            variant="ghost"
            icon={Trash2}
            aria-pressed={isTrashRequested}
            onClick={() => setIsTrashRequested(!isTrashRequested)}
          >
            Deleted kits
          </Button>
        )}
        <NewKitMenu>
          <Button icon={Plus}>New kit</Button>
        </NewKitMenu>
      </header>
      {listedKits.length === 0 ? (
        <p className={styles.hint}>
          {error?.message ?? "Keep a client’s colours, fonts, logos and voice once, for every workflow."}
        </p>
      ) : (
        <ul className={tiles.grid}>
          {listedKits.map((storedKit) => (
            <KitTile key={storedKit.id} storedKit={storedKit} />
          ))}
        </ul>
      )}
    </section>
  );
}
