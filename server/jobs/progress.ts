import type { Screenshot } from "../../src/core/iteration/capture";

export interface Progress {
  /** Distinguishes parallel parts of one job, such as its takes. */
  index?: number;
  /** The name of the stage that starts now. */
  stage?: string;
  /** Streamed text to append. */
  text?: string;
  /** The first viewport of a new page, whose capture is still running. */
  firstScreen?: Screenshot;
}

const BATCH_INTERVAL_MS = 80;

/** Concatenates streamed text per `index`, so that a fast model causes one event per interval and not one per token. */
export class ProgressBatcher {
  readonly #pendingTexts = new Map<number | undefined, string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly onProgress: (progress: Progress) => void) {}

  /** A report with a `stage` or a `firstScreen` is delivered immediately, after the pending text. */
  reportProgress(progress: Progress): void {
    const { index, stage, firstScreen, text = "" } = progress;
    if (stage === undefined && !firstScreen) {
      this.#pendingTexts.set(index, (this.#pendingTexts.get(index) ?? "") + text);
      this.#timer ??= setTimeout(() => this.flush(), BATCH_INTERVAL_MS);
    } else {
      this.flush();
      this.onProgress(progress);
    }
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const [index, text] of this.#pendingTexts) this.onProgress(index === undefined ? { text } : { index, text });
    this.#pendingTexts.clear();
  }
}
