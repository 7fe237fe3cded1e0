import { Code, Ellipsis, Flag, Pencil, Repeat, ScrollText } from "lucide-react";
import type { ReactElement } from "react";
import { updateChain } from "../../../editor/chains/card-actions";
import { openCardDialog, openPageView, updatePageView } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { Menu, type MenuItem } from "../../../ui/Menu";
import { getReviewItems } from "../client-review/review-actions";
import { useDownloadItems } from "../downloads";
import type { ChainEntryProps } from "../next-step";

interface CardMenuProps extends ChainEntryProps {
  isSmall?: boolean;
  /** False where a separate Download button is in view. */
  hasDownloads?: boolean;
}

/** The actions menu of `entry`, which must have a page. */
export function CardMenu({ chain, entry, isSmall, hasDownloads = true }: CardMenuProps): ReactElement {
  const downloadItems = useDownloadItems({ chain, entry });
  const isOutput = chain.marked === entry.id;
  const isLastEntry = entry.index === chain.iterations.length - 1;
  function openCodeEditor(): void {
    openPageView(entry, "edit");
    updatePageView({ opensCode: true });
  }
  const cardItems: MenuItem[] = [
    {
      label: isOutput ? "Use the last card as the output" : "Use as the output",
      icon: Flag,
      run: () => void updateChain(chain.id, { marked: isOutput ? null : entry.id }),
    },
    { label: "Prompts and replies", icon: ScrollText, run: () => openCardDialog("record", entry) },
  ];
  const items: MenuItem[] = [
    ...(isLastEntry && !chain.job
      ? [{ label: "Auto from here", icon: Repeat, run: () => openCardDialog("auto", entry) }]
      : []),
    { label: "Edit the page", icon: Pencil, run: () => openPageView(entry, "edit") },
    { label: "Edit the HTML", icon: Code, run: openCodeEditor },
    ...(entry.card ? cardItems : []),
    ...getReviewItems({ chain, entry }),
    ...(hasDownloads ? downloadItems : []),
  ];
  return (
    <Menu items={items}>
      <Button
        variant="ghost"
        size={isSmall ? "small" : undefined}
        icon={Ellipsis}
        aria-label={`More for ${entry.title}`}
      />
    </Menu>
  );
}
