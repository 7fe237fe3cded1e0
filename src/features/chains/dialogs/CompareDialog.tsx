import { useQuery } from "@tanstack/react-query";
import { ArrowLeftRight } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import { joinLabels } from "../../../core/format";
import type { Card, Chain } from "../../../core/iteration/chain";
import { getChainEntry, toChainEntry } from "../../../core/iteration/chain-entries";
import { getPageOptions } from "../../../core/iteration/page-labels";
import { SCHEME_LABELS } from "../../../core/iteration/viewport";
import { activateCard } from "../../../editor/chains/card-actions";
import { usePages, withPath } from "../../../editor/chains/pages";
import { useEditedEntry } from "../../../editor/drafts/edit-drafts";
import { queries } from "../../../editor/queries/queries";
import { usePageViewport } from "../../../editor/session/page-viewport";
import { closeCardDialog } from "../../../editor/session/view";
import { Button, IconButton } from "../../../ui/Button";
import { Dialog } from "../../../ui/Dialog";
import { SegmentedControl, Select } from "../../../ui/form";
import { EmptyState } from "../../../ui/status";
import { getTakeModelName } from "../cards/badges";
import { ComparisonImageButton } from "../client-review/ComparisonImageButton";
import type { ChainEntryProps } from "../next-step";
import { DRAFT_STRIP_STATUS, getStripStatus } from "../problems/audit-labels";
import { usePageProblems } from "../problems/page-problems";
import { getProblemViewport } from "../problems/problem";
import { WidthStrip } from "../problems/WidthStrip";
import { CodeDiff } from "./CodeDiff";
import styles from "./Dialogs.module.css";
import { type ComparedEntry, ScreenshotComparison } from "./ScreenshotComparison";

interface CompareChoice extends ComparedEntry {
  /** True for an inactive take and for its descendants. */
  isInactive: boolean;
}

/** Returns the Original and all `cards`, sorted by depth, with titles that distinguish sibling takes. */
function getCompareChoices(chain: Chain, cards: Card[]): CompareChoice[] {
  const activeIds = new Set(chain.iterations.map(({ id }) => id));
  const depthsById = new Map<string | null, number>([[null, -1]]);
  const choices = cards.map((card): CompareChoice => {
    const depth = (depthsById.get(card.parent_id) ?? -1) + 1;
    depthsById.set(card.id, depth);
    const entry = toChainEntry(card, depth);
    const isInactive = !activeIds.has(card.id);
    const title = joinLabels(
      entry.title,
      card.takes.length > 1 && `take ${card.takes.indexOf(card.id) + 1}`,
      getTakeModelName(card),
      typeof card.review?.score === "number" && `score ${Math.round(card.review.score)}`,
      isInactive && "set aside",
    );
    return { ...entry, title, isInactive };
  });
  const originalChoices = chain.original ? [{ ...getChainEntry(chain, -1), isInactive: false }] : [];
  return [...originalChoices, ...choices.sort((a, b) => a.index - b.index)];
}

function getChoiceKey({ id, isDraft }: ComparedEntry): string {
  return isDraft ? DRAFT_KEY : (id ?? "");
}

const DRAFT_KEY = "draft";
const MODE_LABELS = { slider: "Slider", side: "Side by side", pixels: "Changed pixels", code: "Code" };
type CompareMode = keyof typeof MODE_LABELS;

/** Each new width renders both pages on the server, so it waits until the strip has come to rest. */
const RENDER_DELAY_MS = 250;
const SIDE_GAP = 12;

/** A screenshot is shown at no more than its own size. */
function getMaxWidth(mode: CompareMode, width: number): number | undefined {
  if (mode === "code") return undefined;
  return (mode === "side" ? 2 * width + SIDE_GAP : width) + SIDE_GAP;
}

export function CompareDialog({
  chain,
  entry,
  initialMode,
  filePath,
}: ChainEntryProps & { initialMode: CompareMode; filePath?: string }): ReactElement {
  const { data: cards = chain.iterations } = useQuery(queries.cards(chain.id));
  const editedEntry = useEditedEntry(chain, entry);
  const choices = getCompareChoices(chain, cards).flatMap((choice): CompareChoice[] =>
    editedEntry && choice.id === entry.id ? [choice, { ...editedEntry, isInactive: false, isDraft: true }] : [choice],
  );
  const [mode, setMode] = useState(initialMode);
  const [width, setWidth] = useState(usePageViewport.getState().width);
  const [scheme, setScheme] = useState(usePageViewport.getState().scheme);
  const [renderedWidth, setRenderedWidth] = useState(width);
  useEffect(() => {
    const timeoutId = setTimeout(setRenderedWidth, RENDER_DELAY_MS, width);
    return () => clearTimeout(timeoutId);
  }, [width]);
  const [selectedKeys, setSelectedKeys] = useState(() => {
    const beforeKey = entry.card?.parent_id ?? "";
    // `filePath` comes from one of the card's own changes, which the draft may have taken back.
    if (editedEntry && !filePath) return [beforeKey, DRAFT_KEY];
    return [beforeKey, entry.id ?? chain.iterations.at(-1)?.id];
  });
  const beforeChoice = choices.find((choice) => getChoiceKey(choice) === selectedKeys[0]) ?? choices[0];
  const afterChoice = choices.find((choice) => getChoiceKey(choice) === selectedKeys[1]) ?? choices.at(-1);
  const [path, setPath] = useState(entry.path);
  const pages = usePages(afterChoice ?? entry) ?? [];
  const audit = usePageProblems(withPath(afterChoice ?? entry, path));
  const options = Object.fromEntries(choices.map((choice) => [getChoiceKey(choice), choice.title]));

  const renderPageSelector = (sideIndex: number, label: string, choice: CompareChoice): ReactNode => (
    <>
      <Select
        aria-label={label}
        options={options}
        value={getChoiceKey(choice)}
        onChange={(key) => setSelectedKeys(selectedKeys.with(sideIndex, key))}
      />
      {choice.isInactive && (
        <Button disabled={chain.job !== null} onClick={() => activateCard(chain.id, choice.id as string)}>
          Restore
        </Button>
      )}
    </>
  );
  const actions = (
    <>
      {mode !== "code" && pages.length > 1 && (
        <div className={styles.headerSelect}>
          <Select aria-label="Page" options={getPageOptions(pages)} value={path ?? ""} onChange={setPath} />
        </div>
      )}
      {mode !== "code" && (
        <SegmentedControl label="Colour scheme" options={SCHEME_LABELS} value={scheme} onChange={setScheme} />
      )}
      <SegmentedControl label="Comparison mode" options={MODE_LABELS} value={mode} onChange={setMode} />
      {mode !== "code" && beforeChoice && afterChoice && choices.length > 1 && (
        <ComparisonImageButton before={beforeChoice} after={afterChoice} path={path} viewport={{ width, scheme }} />
      )}
    </>
  );
  return (
    <Dialog title="Compare" size="full" actions={actions} onClose={closeCardDialog}>
      {beforeChoice && afterChoice && choices.length > 1 ? (
        <>
          <div className={styles.pageSelectors}>
            {renderPageSelector(0, "Before", beforeChoice)}
            <IconButton
              icon={ArrowLeftRight}
              label="Swap"
              onClick={() => setSelectedKeys([afterChoice, beforeChoice].map(getChoiceKey))}
            />
            {renderPageSelector(1, "After", afterChoice)}
          </div>
          {mode !== "code" && (
            <WidthStrip
              width={width}
              onWidthChange={setWidth}
              status={afterChoice.isDraft ? DRAFT_STRIP_STATUS : getStripStatus(audit, afterChoice.title)}
              problems={afterChoice.isDraft ? [] : audit.problems}
              onProblemSelect={(problem) => setWidth(getProblemViewport(problem, width).width)}
            />
          )}
          <div className={styles.comparison} style={{ maxWidth: getMaxWidth(mode, renderedWidth) }}>
            {mode === "code" ? (
              <CodeDiff
                beforeAssetId={beforeChoice.page}
                afterAssetId={afterChoice.page as string}
                firstPath={filePath}
              />
            ) : (
              <ScreenshotComparison
                before={beforeChoice}
                after={afterChoice}
                path={path}
                mode={mode}
                viewport={{ width: renderedWidth, scheme }}
              />
            )}
          </div>
        </>
      ) : (
        <EmptyState>There is only one page so far. Iterate, and there will be two to compare.</EmptyState>
      )}
    </Dialog>
  );
}
