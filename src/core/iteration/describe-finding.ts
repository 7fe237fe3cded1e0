import { AUDIT_WIDTHS } from "../audit";
import { formatCount } from "../format";
import type { Finding } from "./capture";

const MAX_LISTED_SELECTORS = 3;

function describeRange({ minWidth, maxWidth }: Finding): string | false {
  if (minWidth === undefined || maxWidth === undefined) return false;
  if (minWidth <= AUDIT_WIDTHS.min && maxWidth >= AUDIT_WIDTHS.max) return "at every width";
  return minWidth === maxWidth ? `at a width of ${minWidth} px` : `at widths of ${minWidth} to ${maxWidth} px`;
}

function describeState({ state = "default", selector, triggerSelector = selector, isDark }: Finding): string | false {
  const trigger = triggerSelector === selector ? "it" : `\`${triggerSelector}\``;
  const phrases = {
    default: "",
    dark: "in dark mode",
    hover: `while ${trigger} is hovered`,
    focus: `while ${trigger} has keyboard focus`,
    open: `once ${trigger} is opened`,
  };
  return state !== "default" && phrases[state] + (isDark && state !== "dark" ? " in dark mode" : "");
}

/** Says at which widths and in which state `finding` occurs. It is empty for a finding that has neither. */
function describeConditions(finding: Finding): string {
  return [describeRange(finding), describeState(finding)].filter(Boolean).join(", ");
}

/** Describes `finding` in one line, with its conditions and selectors, for a prompt or a terminal. */
export function describeFinding(finding: Finding, maxSelectorCount = MAX_LISTED_SELECTORS): string {
  const { message, selector, element, relatedSelector, otherSelectors = [] } = finding;
  const conditions = describeConditions(finding);
  const otherLabels = otherSelectors.slice(0, maxSelectorCount).map((other) => `\`${other}\``);
  const omittedCount = otherSelectors.length - otherLabels.length;
  if (omittedCount > 0) otherLabels.push(formatCount(omittedCount, "more element"));
  return [
    message,
    conditions && `It occurs ${conditions}.`,
    selector && `Element: \`${selector}\`${element && !message.includes("“") ? ` (${element})` : ""}.`,
    relatedSelector && `Related element: \`${relatedSelector}\`.`,
    otherLabels.length > 0 && `For the same cause: ${otherLabels.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Returns one line for each of `findings`, in order. Those that differ only in their element share a line. */
export function describeFindings(findings: readonly Finding[]): string[] {
  const groups = new Map<string, Finding>();
  for (const finding of findings) {
    const { message, selector = [], otherSelectors = [], relatedSelector } = finding;
    const key = JSON.stringify([message, relatedSelector, describeConditions(finding)]);
    const group = groups.get(key);
    const selectors = (group?.otherSelectors ?? []).concat(selector, otherSelectors);
    groups.set(key, group ? { ...group, otherSelectors: selectors } : finding);
  }
  return Array.from(groups.values(), (finding) => describeFinding(finding));
}
