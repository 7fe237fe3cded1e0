import type { ReactElement } from "react";
import { SCHEME_LABELS } from "../../../core/iteration/viewport";
import { setViewport, usePageViewport } from "../../../editor/session/page-viewport";
import { SegmentedControl } from "../../../ui/form";

export function SchemeControl(): ReactElement {
  const scheme = usePageViewport((viewport) => viewport.scheme);
  return (
    <SegmentedControl
      label="Colour scheme of the page"
      options={SCHEME_LABELS}
      value={scheme}
      onChange={(nextScheme) => setViewport({ scheme: nextScheme })}
    />
  );
}
