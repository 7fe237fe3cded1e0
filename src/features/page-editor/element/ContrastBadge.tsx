import type { ReactElement } from "react";
import { Badge } from "../../../ui/status";
import { getTextContrast } from "../colors";
import type { StyleEditing } from "./use-style-editing";

export function ContrastBadge({ editing: { element, backdropSamples } }: { editing: StyleEditing }): ReactElement {
  const contrast = getTextContrast(element, backdropSamples);
  if (!contrast) return <Badge title="The contrast against the image or gradient is not measured yet.">on image</Badge>;
  const { ratio, requiredRatio } = contrast;
  const isEnough = ratio >= requiredRatio;
  const subject = element.backdrop ? "Contrast" : "Contrast against the worst tenth of the image behind the text";
  return (
    <Badge variant={isEnough ? "success" : "danger"} title={`${subject}. Text of this size needs ${requiredRatio}:1.`}>
      {!element.backdrop && "≈"}
      {ratio.toFixed(1)}:1{!isEnough && " low"}
    </Badge>
  );
}
