import { CircleAlert, X } from "lucide-react";
import type { ReactElement } from "react";
import { Toaster, toast } from "sonner";
import { toErrorInfo } from "../core/errors";
import { Button } from "./Button";
import styles from "./Toasts.module.css";

const BASE_DURATION_MS = 3_000;
/** The base duration of a toast that has an error or an action. */
const LONG_BASE_DURATION_MS = 8_000;
const DURATION_PER_CHARACTER_MS = 50;
const PROGRESS_DELAY_MS = 300;

let taskCount = 0;

export interface Toast {
  message: string;
  /** Set for a toast that reports on a running task, and so stays while its message changes. */
  taskId?: string;
  isError?: boolean;
  action?: { label: string; onClick(): void };
}

function ToastContent(props: Toast): ReactElement {
  const { message, isError, action, taskId: toastId = message } = props;

  // Sonner pauses its timer on hover but not on focus, so a focused toast gets an infinite duration.
  function updateDuration(durationMs?: number): void {
    if (toast.getToasts().some(({ id }) => id === toastId)) renderToast(props, durationMs);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: The focus events bubble from the buttons.
    <div
      className={styles.toast}
      data-toast
      onFocus={() => updateDuration(Number.POSITIVE_INFINITY)}
      onBlur={() => updateDuration()}
    >
      {isError && <CircleAlert className={styles.errorIcon} aria-hidden />}
      <p>{message}</p>
      {action && (
        <Button
          variant="primary"
          size="small"
          onClick={() => {
            toast.dismiss(toastId);
            action.onClick();
          }}
        >
          {action.label}
        </Button>
      )}
      <Button
        variant="ghost"
        size="small"
        icon={X}
        aria-label="Dismiss message"
        onClick={() => toast.dismiss(toastId)}
      />
    </div>
  );
}

function getDurationMs({ message, isError, action, taskId }: Toast): number {
  if (taskId) return Number.POSITIVE_INFINITY;
  return (isError || action ? LONG_BASE_DURATION_MS : BASE_DURATION_MS) + message.length * DURATION_PER_CHARACTER_MS;
}

/** Uses `message` as the toast's id, so that a repeated message replaces the visible one. */
function renderToast(props: Toast, durationMs = getDurationMs(props)): void {
  toast.custom(() => <ToastContent {...props} />, { id: props.taskId ?? props.message, duration: durationMs });
}

export function showToast(message: string, action?: Toast["action"]): void {
  renderToast({ message, action });
}

export function dismissToast(message: string): void {
  toast.dismiss(message);
}

export function showErrorToast(error: unknown): void {
  const { code, message } = toErrorInfo(error);
  if (code !== "cancelled") renderToast({ message, isError: true });
}

/** Runs `task` under a toast with a Cancel button, which appears only if the task is slow. */
export async function withProgressToast<Result>(
  initialMessage: string,
  task: (signal: AbortSignal, setMessage: (message: string) => void) => Promise<Result>,
): Promise<Result> {
  const [controller, taskId] = [new AbortController(), `task ${taskCount++}`];
  const action = { label: "Cancel", onClick: () => controller.abort() };
  let message = initialMessage;
  const timer = setTimeout(() => renderToast({ message, action, taskId }), PROGRESS_DELAY_MS);
  try {
    return await task(controller.signal, (nextMessage) => {
      message = nextMessage;
      if (toast.getToasts().some(({ id }) => id === taskId)) renderToast({ message, action, taskId });
    });
  } finally {
    clearTimeout(timer);
    toast.dismiss(taskId);
  }
}

/** Renders the toasts at the top of the window. At the bottom they would cover the newest card's Iterate button. */
export function Toasts(): ReactElement {
  return (
    <Toaster
      className={styles.toaster}
      customAriaLabel="Messages"
      position="top-center"
      offset={62}
      gap={8}
      hotkey={[]}
      swipeDirections={[]}
      expand
    />
  );
}
