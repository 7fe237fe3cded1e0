import { lazy, type ReactElement, Suspense } from "react";
import type { PageEditor } from "../page-editor";

// CodeMirror is large and rarely needed, so it is loaded on demand.
const CodePane = lazy(() => import("./CodePane").then(({ CodePane }) => ({ default: CodePane })));

export function LazyCodePane({ editor }: { editor: PageEditor }): ReactElement {
  return (
    <Suspense>
      <CodePane editor={editor} />
    </Suspense>
  );
}
