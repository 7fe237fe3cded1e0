import { useQuery } from "@tanstack/react-query";
import { type ReactElement, useState } from "react";
import { WIDTHS, type Width } from "../../../core/iteration/capture";
import { CAPTURE_WIDTHS } from "../../../core/iteration/viewport";
import { isPagePath } from "../../../core/site-paths";
import { queries } from "../../../editor/queries/queries";
import { SegmentedControl, Select } from "../../../ui/form";
import { LivePage } from "../../chains/page-view/LivePage";
import { closeDialog } from "../dialogs";
import styles from "./viewer.module.css";

/** Runs the page value `asset` live. For a site, a selector lists its pages and follows its links. */
export function PageFrame({ asset, title }: { asset: string; title: string }): ReactElement {
  const [width, setWidth] = useState<Width>("desktop");
  const [location, setLocation] = useState<{ asset: string; path: string }>();
  const { data: files = [] } = useQuery(queries.siteFiles(asset));
  const pagePaths = files.map(({ path }) => path).filter(isPagePath);
  const path = location?.asset === asset ? location.path : undefined;
  const showPage = (nextPath: string): void => setLocation({ asset, path: nextPath });
  return (
    <>
      <LivePage
        page={asset}
        path={path}
        title={title}
        width={CAPTURE_WIDTHS[width]}
        scheme="light"
        pickerOptions={{ isPicking: false, markers: [] }}
        onNavigate={showPage}
        onMessage={({ type }) => type === "escape" && closeDialog("viewer")}
      />
      <div className={styles.toolbar}>
        {pagePaths.length > 1 && (
          <Select
            aria-label="Page"
            options={Object.fromEntries(pagePaths.map((pagePath) => [pagePath, pagePath]))}
            value={path ?? ""}
            onChange={showPage}
          />
        )}
        <SegmentedControl label="Width" options={WIDTHS} value={width} onChange={setWidth} />
      </div>
    </>
  );
}
