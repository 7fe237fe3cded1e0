import type { ReactNode } from "react";
import { getCardIndex, getChainEntry } from "../../../core/iteration/chain-entries";
import { useChain } from "../../../editor/chains/chains";
import { withPath } from "../../../editor/chains/pages";
import { useView } from "../../../editor/session/view";
import { AllPagesDialog } from "./AllPagesDialog";
import { AutoDialog } from "./AutoDialog";
import { CompareDialog } from "./CompareDialog";
import { RecordDialog } from "./RecordDialog";
import { TakesDialog } from "./TakesDialog";

/** Renders the dialog that `cardDialog` in the view store specifies, if any. */
export function CardDialogs(): ReactNode {
  const openDialog = useView((view) => view.cardDialog);
  const chain = useChain(openDialog?.chainId);
  if (!openDialog || !chain) return null;
  const { filePath } = openDialog;
  const props = { chain, entry: withPath(getChainEntry(chain, getCardIndex(chain, openDialog.id)), openDialog.path) };
  switch (openDialog.kind) {
    case "all-pages":
      return <AllPagesDialog {...props} />;
    case "compare":
    case "code":
      return (
        <CompareDialog {...props} filePath={filePath} initialMode={openDialog.kind === "code" ? "code" : "slider"} />
      );
    case "record":
    case "failure":
      return <RecordDialog {...props} showsFailure={openDialog.kind === "failure"} />;
    case "auto":
      return <AutoDialog {...props} />;
    case "takes":
      return <TakesDialog {...props} />;
  }
}
