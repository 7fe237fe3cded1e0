import { Upload } from "lucide-react";
import type { ReactElement } from "react";
import { getThumbnailUrl } from "../../client/assets";
import { Button } from "../../ui/Button";
import styles from "./KitEditor.module.css";
import { type KitProps, KitSection, RemoveButton, updateEntry, updateKit, uploadFiles } from "./kit-editing";

async function addLogos(): Promise<void> {
  for (const { asset, name = "" } of await uploadFiles("image", "image/*")) {
    const logo = { asset, name: name.replace(/\.\w+$/, "") || "Logo" };
    updateKit(({ logos }) => (logos.some((other) => other.asset === asset) ? {} : { logos: [...logos, logo] }));
  }
}

export function LogoSection({ kit: { logos } }: KitProps): ReactElement {
  const addButton = (
    <Button variant="ghost" size="small" icon={Upload} onClick={addLogos}>
      Add logos…
    </Button>
  );
  return (
    <KitSection title="Logos" actions={addButton}>
      {logos.length === 0 && <p className={styles.help}>Add the logos, and they are one click away on any canvas.</p>}
      <ul className={styles.cards}>
        {logos.map(({ asset, name }, index) => (
          <li key={asset} className={styles.card}>
            <img src={getThumbnailUrl(asset, 256)} alt="" />
            <input
              className={styles.entryName}
              aria-label={`Logo ${index + 1} name`}
              required
              value={name}
              onChange={({ target }) => updateEntry("logos", index, { name: target.value })}
            />
            <RemoveButton list="logos" index={index} name={name} />
          </li>
        ))}
      </ul>
    </KitSection>
  );
}
