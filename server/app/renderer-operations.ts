// The modules that load Playwright, sharp or an HTML parser. `createRenderer` imports them on first use, so that the
// server starts without them.

export { checkLayout, warmUpAudit } from "../audit/audit-page";
export { auditFullPage, capturePage } from "../audit/capture-page";
export { captureViewport } from "../audit/capture-viewport";
export { runCompleteAudit } from "../audit/complete-audit";
export { inspectFindings } from "../audit/finding-viewer";
export { fixFindings } from "../audit/fix/fix";
export { BrowserPool, WHOLE_PAGE_TIMEOUT_MS } from "../render/browser/browser-pool";
export { compareElements } from "../render/capture/compare-elements";
export { inspectElements } from "../render/capture/inspect-elements";
export { printPdf } from "../render/capture/pdf";
export { storeScreenshot, takeScreenshot } from "../render/capture/screenshot";
export { rasterizeSvg } from "../render/capture/svg";
export { toModelParts } from "../render/capture/tiles";
