import type { ReactElement } from "react";
import { getStepKey } from "../../core/workflow/run";
import { useView } from "../../editor/session/view";
import { Chooser } from "./viewer/Chooser";
import { Viewer } from "./viewer/Viewer";

/** Renders the viewer and the chooser while they are open. */
export function ResultDialogs(): ReactElement {
  const viewer = useView((view) => view.viewer);
  const chooser = useView((view) => view.chooser);
  return (
    <>
      {chooser && <Chooser key={getStepKey(chooser)} {...chooser} />}
      {viewer && <Viewer items={viewer.items} initialIndex={viewer.initialIndex} />}
    </>
  );
}
