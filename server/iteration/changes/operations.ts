// The modules that load a parser. `loadChangeOperations` imports them on first use.

export { ChangeAdder, mergeVersions } from "./add-changes";
export { removeEdits } from "./diff/site-diff";
export { traceElement } from "./last-change";
export { describeEdits } from "./naming/describe-edits";
export { splitChanges, splitIndependentEdits } from "./split-changes";
export { ElementFinder, splitSelectorList } from "./syntax/selectors";
export { loadSourceFile } from "./syntax/source-file";
export { serializeNode } from "./syntax/source-node";
