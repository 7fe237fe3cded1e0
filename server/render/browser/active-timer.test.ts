import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ActiveTimer } from "./active-timer";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

test("overlapping pauses do not count against the timeout", async () => {
  const timer = new ActiveTimer();
  const onTimeout = vi.fn();
  void timer.withTimeout(100, new Promise(() => {})).then(onTimeout);
  await vi.advanceTimersByTimeAsync(60);
  void timer.pauseFor(sleep(300));
  void timer.pauseFor(sleep(500));
  await vi.advanceTimersByTimeAsync(530);
  expect(onTimeout).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(20);
  expect(onTimeout).toHaveBeenCalledWith(undefined);
});
