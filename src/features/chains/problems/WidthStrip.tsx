import { Monitor, Smartphone, Tablet } from "lucide-react";
import {
  type KeyboardEvent,
  type PointerEvent,
  type ReactElement,
  type ReactNode,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { AUDIT_WIDTHS } from "../../../core/audit";
import { DESKTOP, PHONE } from "../../../core/iteration/capture";
import { clampWidth } from "../../../core/iteration/viewport";
import { IconButton } from "../../../ui/Button";
import { formatConditionLabels, type Problem } from "./problem";
import { findRangeAt, layOutLabels, type StripLabel, type StripRange } from "./strip-layout";
import styles from "./WidthStrip.module.css";

const TABLET_WIDTH = 768;
const PRESETS = [
  { label: "Phone", icon: Smartphone, width: PHONE.width },
  { label: "Tablet", icon: Tablet, width: TABLET_WIDTH },
  { label: "Desktop", icon: Monitor, width: DESKTOP.width },
];
const TICK_WIDTHS = [AUDIT_WIDTHS.min, PHONE.width, TABLET_WIDTH, 1024, DESKTOP.width, 1600, AUDIT_WIDTHS.max];
/** In pixels of the strip: how far a click may move, miss a range, or miss a tick and still snap to it. */
const POINTER_TOLERANCE = 3;
/** In pixels of the strip: a tick's number is hidden when the current width's number is closer than this. */
const MIN_READOUT_DISTANCE = 44;
const MIN_TICK_DISTANCE = 26;
const LABEL_FONT = '500 12px "Inter Variable", system-ui, sans-serif';
const LABEL_PADDING = 4;

export interface StripStatus {
  /** Only `checked` draws the widths without a problem as passed. */
  state: "checking" | "checked" | "unchecked";
  /** Is shown in place of the labels if there is no problem. */
  text: string;
}

interface WidthStripProps {
  width: number;
  onWidthChange(width: number): void;
  status: StripStatus;
  /** Those that have a `range` are drawn. */
  problems: Problem[];
  selectedProblem?: Problem;
  onProblemSelect(problem: Problem): void;
  /** Buttons after the presets. */
  children?: ReactNode;
}

function createTextMeasurer(): (text: string) => number {
  const context = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.font = LABEL_FONT;
  return (text) => Math.ceil(context.measureText(text).width) + LABEL_PADDING;
}

/** Returns the width that `event` moves the slider to. Page Up and Page Down move to the next of `stopWidths`. */
function getKeyTarget({ key, shiftKey }: KeyboardEvent, width: number, stopWidths: number[]): number | undefined {
  const step = shiftKey ? 10 : 1;
  return {
    ArrowLeft: width - step,
    ArrowDown: width - step,
    ArrowRight: width + step,
    ArrowUp: width + step,
    PageDown: Math.max(AUDIT_WIDTHS.min, ...stopWidths.filter((stopWidth) => stopWidth < width)),
    PageUp: Math.min(AUDIT_WIDTHS.max, ...stopWidths.filter((stopWidth) => stopWidth > width)),
    Home: AUDIT_WIDTHS.min,
    End: AUDIT_WIDTHS.max,
  }[key];
}

/** A slider for the viewport width, which shows the ranges of widths that have a layout problem. */
export function WidthStrip({
  width,
  onWidthChange,
  status,
  problems,
  selectedProblem,
  onProblemSelect,
  children,
}: WidthStripProps): ReactElement {
  const sliderRef = useRef<HTMLDivElement>(null);
  const gestureRef = useRef<{ startX: number; range?: StripRange<Problem> }>(null);
  const [stripWidth, setStripWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setStripWidth(entry.contentRect.width));
    observer.observe(sliderRef.current as Element);
    return () => observer.disconnect();
  }, []);

  const pixelsPerWidth = stripWidth / (AUDIT_WIDTHS.max - AUDIT_WIDTHS.min);
  const toPosition = (viewportWidth: number): number => (viewportWidth - AUDIT_WIDTHS.min) * pixelsPerWidth;
  const ranges = problems.flatMap((item) =>
    item.range ? { item, title: item.label, start: toPosition(item.range.min), end: toPosition(item.range.max) } : [],
  );
  const measureText = useMemo(createTextMeasurer, []);
  const labels = stripWidth > 0 ? layOutLabels(ranges, stripWidth, measureText) : [];
  const thumbPosition = toPosition(width);
  const problemsAtWidth = problems.filter(({ range }) => range && range.min <= width && width <= range.max);

  function getPointerPosition({ clientX, currentTarget }: PointerEvent): number {
    return clientX - currentTarget.getBoundingClientRect().left;
  }

  function moveThumb(position: number): void {
    const tickWidth = TICK_WIDTHS.find((tick) => Math.abs(toPosition(tick) - position) <= POINTER_TOLERANCE);
    onWidthChange(tickWidth ?? clampWidth(AUDIT_WIDTHS.min + position / pixelsPerWidth));
  }

  function handlePointerDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const position = getPointerPosition(event);
    const range = findRangeAt(ranges, position, POINTER_TOLERANCE);
    gestureRef.current = { startX: position, range };
    if (!range && Math.abs(position - thumbPosition) > POINTER_TOLERANCE) moveThumb(position);
  }

  function handlePointerMove(event: PointerEvent): void {
    const gesture = gestureRef.current;
    const position = getPointerPosition(event);
    if (!gesture || (gesture.range && Math.abs(position - gesture.startX) <= POINTER_TOLERANCE)) return;
    gesture.range = undefined;
    moveThumb(position);
  }

  function handlePointerUp(): void {
    if (gestureRef.current?.range) onProblemSelect(gestureRef.current.range.item);
  }

  function handleKeyDown(event: KeyboardEvent): void {
    const rangeEdges = problems.flatMap(({ range }) => (range ? [range.min, range.max] : []));
    const targetWidth = getKeyTarget(event, width, [...TICK_WIDTHS, ...rangeEdges]);
    if (targetWidth === undefined) return;
    event.preventDefault();
    onWidthChange(clampWidth(targetWidth));
  }

  /** Each click on a label of several problems selects the next one. */
  function renderLabel({ text, left, width: labelWidth, ranges: labelRanges }: StripLabel<Problem>): ReactNode {
    const items = labelRanges.map(({ item }) => item);
    const selectedIndex = items.findIndex(({ key }) => key === selectedProblem?.key);
    return (
      <button
        key={items[0]?.key}
        type="button"
        style={{ left, width: labelWidth, font: LABEL_FONT }}
        title={items.map((item) => `${item.label}: ${formatConditionLabels(item)}`).join("\n")}
        aria-current={selectedIndex >= 0}
        onClick={() => onProblemSelect(items[(selectedIndex + 1) % items.length] as Problem)}
      >
        {text}
      </button>
    );
  }

  const visibleTicks = TICK_WIDTHS.filter(
    (tick, index) =>
      Math.abs(toPosition(tick) - thumbPosition) >= MIN_READOUT_DISTANCE &&
      (index === 0 || toPosition(tick) >= MIN_TICK_DISTANCE),
  );
  return (
    <fieldset className={styles.widthStrip} aria-label="Width strip" data-state={status.state}>
      <div className={styles.scale}>
        <div className={styles.labels}>{ranges.length > 0 ? labels.map(renderLabel) : <p>{status.text}</p>}</div>
        <div
          ref={sliderRef}
          className={styles.slider}
          role="slider"
          tabIndex={0}
          aria-label="Page width"
          aria-valuemin={AUDIT_WIDTHS.min}
          aria-valuemax={AUDIT_WIDTHS.max}
          aria-valuenow={width}
          aria-valuetext={[`${width} px`, ...new Set(problemsAtWidth.map(({ label }) => label))].join(", ")}
          onPointerDown={handlePointerDown}
          onPointerMove={handlePointerMove}
          onPointerUp={handlePointerUp}
          onLostPointerCapture={() => (gestureRef.current = null)}
          onKeyDown={handleKeyDown}
        >
          <div className={styles.track}>
            {ranges.map(({ item, start, end }) => (
              <span
                key={item.key}
                data-range={`${item.range?.min}-${item.range?.max}`}
                data-selected={item.key === selectedProblem?.key}
                style={{ left: Math.min(start, stripWidth - POINTER_TOLERANCE), width: end - start }}
              />
            ))}
          </div>
          {visibleTicks.map((tick) => (
            <span key={tick} className={styles.tick} style={{ left: toPosition(tick) }}>
              {tick}
            </span>
          ))}
          <span
            className={styles.thumb}
            data-has-problem={problemsAtWidth.length > 0}
            style={{ left: thumbPosition }}
          />
          <b className={styles.tick} style={{ left: thumbPosition }}>
            {width} px
          </b>
        </div>
      </div>
      <div className={styles.buttons}>
        {PRESETS.map((preset) => (
          <IconButton
            key={preset.label}
            icon={preset.icon}
            label={preset.label}
            shortcut={`${preset.width} px`}
            aria-pressed={preset.width === width}
            onClick={() => onWidthChange(preset.width)}
          />
        ))}
        {children}
      </div>
    </fieldset>
  );
}
