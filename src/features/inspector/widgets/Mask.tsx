import { Brush } from "lucide-react";
import { type ReactElement, useState } from "react";
import { getThumbnailUrl } from "../../../client/assets";
import type { AssetRef } from "../../../core/values";
import { Button } from "../../../ui/Button";
import { Thumbnail } from "../../results/Thumbnail";
import styles from "./Mask.module.css";
import { MaskDialog } from "./MaskDialog";
import { useSourceImages, type WidgetProps } from "./widget";
import widgetStyles from "./widgets.module.css";

export function Mask({ node, value, onChange }: WidgetProps<AssetRef | undefined>): ReactElement {
  const [image] = useSourceImages(node);
  const [isDialogOpen, setIsDialogOpen] = useState(false);
  return (
    <div className={widgetStyles.buttons}>
      {value && (
        <span className={widgetStyles.thumbnail}>
          <Thumbnail value={image ?? null} width={96} />
          <i className={styles.maskOverlay} style={{ maskImage: `url("${getThumbnailUrl(value.asset, 96)}")` }} />
        </span>
      )}
      <Button size="small" icon={Brush} disabled={!image} onClick={() => setIsDialogOpen(true)}>
        {value ? "Change the mask…" : "Brush a mask…"}
      </Button>
      {value && (
        <Button variant="ghost" size="small" onClick={() => onChange(undefined)}>
          Remove
        </Button>
      )}
      {!image && !value && <span className={widgetStyles.help}>needs an input image</span>}
      {isDialogOpen && image && (
        <MaskDialog image={image} mask={value} onChange={onChange} onClose={() => setIsDialogOpen(false)} />
      )}
    </div>
  );
}
