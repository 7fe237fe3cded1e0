import { ImagePlus, X } from "lucide-react";
import type { ReactElement } from "react";
import { getThumbnailUrl } from "../../../client/assets";
import { Button } from "../../../ui/Button";
import { chooseFiles } from "../../../ui/choose-files";
import { SegmentedControl } from "../../../ui/form";
import { Section } from "../../../ui/Section";
import { Spinner } from "../../../ui/status";
import { attachImages } from "../attachments";
import type { NextStep } from "../next-step";
import styles from "./Inspector.module.css";

const USE_LABELS = { place: "Place in page", follow: "Follow its look" };

export function Attachments({ step }: { step: NextStep }): ReactElement {
  const { images } = step.settings;
  const chooseImages = async (): Promise<void> =>
    attachImages(step, await chooseFiles({ accept: "image/*,.heic", multiple: true }));
  const attachButton = (
    <Button variant="ghost" size="small" icon={ImagePlus} onClick={chooseImages}>
      Attach
    </Button>
  );
  return (
    <Section title="Images" accessory={attachButton}>
      {images.map((image, index) => (
        <div key={image.asset} className={styles.attachment}>
          <img src={getThumbnailUrl(image.asset, 96)} alt={image.name ?? "Attached image"} title={image.name} />
          <SegmentedControl
            label={`Use of ${image.name ?? "the image"}`}
            options={USE_LABELS}
            value={image.use}
            onChange={(use) => step.editSettings({ images: images.with(index, { ...image, use }) })}
          />
          <Button
            variant="ghost"
            size="small"
            icon={X}
            aria-label={`Remove ${image.name ?? "the image"}`}
            onClick={() => step.editSettings({ images: images.toSpliced(index, 1) })}
          />
        </div>
      ))}
      {step.uploads.map(({ id, fileName }) => (
        <p key={id} className={styles.attachment} role="status">
          <Spinner /> Uploading {fileName}
        </p>
      ))}
    </Section>
  );
}
