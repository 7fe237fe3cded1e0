import { ArrowRight, FileUp, FolderUp, Sparkles } from "lucide-react";
import { type FormEvent, type KeyboardEvent, type ReactElement, useState } from "react";
import { api } from "../../client/api";
import { formatCount } from "../../core/format";
import { URL_IMPORT_LIMITS } from "../../core/url-import";
import { useUploadCount } from "../../editor/file-import/drop";
import { createAndOpenWorkflow } from "../../editor/session/library";
import { useUrlImport } from "../../editor/url-import/url-import";
import { SAMPLE_SITE } from "../../templates";
import { Button } from "../../ui/Button";
import { chooseFiles } from "../../ui/choose-files";
import { Select, TextArea } from "../../ui/form";
import { showErrorToast } from "../../ui/toast";
import { useSingleFlight } from "../../ui/use-single-flight";
import styles from "./Home.module.css";
import { splitWebAddress, startFromFiles, startFromText } from "./start-workflow";

const PAGE_COUNT_OPTIONS = Object.fromEntries(
  [1, 5, 20, URL_IMPORT_LIMITS.pages].map((count) => [
    count,
    count === 1 ? "This page only" : `Up to ${count} pages of the site`,
  ]),
);

export function ImprovePage({ goal, onGoalChange }: { goal: string; onGoalChange(goal: string): void }): ReactElement {
  const runOnce = useSingleFlight();
  const { fileCount: loadingCount } = useUploadCount();
  const [maxPages, setMaxPages] = useState("1");
  const isImporting = useUrlImport(({ current }) => current?.status === "running");
  const hasAddress = splitWebAddress(goal) !== undefined;

  function handleSubmit(event: FormEvent | KeyboardEvent): void {
    event.preventDefault();
    if (goal.trim()) runOnce(() => startFromText(goal.trim(), Number(maxPages)));
    else document.getElementById("goal")?.focus();
  }

  function openFilePicker(options: Parameters<typeof chooseFiles>[0]): void {
    chooseFiles(options)
      .then((files) => startFromFiles(files, goal))
      .catch(showErrorToast);
  }

  return (
    <form className={styles.startPanel} aria-labelledby="improve" onSubmit={handleSubmit}>
      <div>
        <h2 id="improve">Improve a page</h2>
        {loadingCount > 0 ? (
          <p role="status">Reading {formatCount(loadingCount, "file")}…</p>
        ) : (
          <p>One model critiques it, another changes it, and you steer, card by card.</p>
        )}
      </div>
      <TextArea
        id="goal"
        rows={3}
        aria-label="Describe a page, or paste its HTML or address"
        placeholder="Type a web address, describe the page you want, paste its HTML, or drop a file, folder or zip anywhere here"
        value={goal}
        onChange={(event) => onGoalChange(event.target.value)}
        onKeyDown={(event) =>
          event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && handleSubmit(event)
        }
      />
      <footer>
        {hasAddress ? (
          <Select aria-label="Pages to import" options={PAGE_COUNT_OPTIONS} value={maxPages} onChange={setMaxPages} />
        ) : (
          <>
            <Button
              icon={Sparkles}
              onClick={(event) =>
                runOnce(() => api.readTemplate({ templateId: SAMPLE_SITE }).then(createAndOpenWorkflow), event)
              }
            >
              Try a sample site
            </Button>
            <Button variant="ghost" icon={FileUp} onClick={() => openFilePicker({ accept: ".html,.htm,.zip" })}>
              Choose a file
            </Button>
            <Button variant="ghost" icon={FolderUp} onClick={() => openFilePicker({ webkitdirectory: true })}>
              Choose a folder
            </Button>
          </>
        )}
        <Button
          className={styles.startButton}
          type="submit"
          variant="primary"
          icon={ArrowRight}
          disabled={hasAddress && isImporting}
        >
          Start
        </Button>
      </footer>
    </form>
  );
}
