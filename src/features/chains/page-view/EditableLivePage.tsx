import { createContext, type ReactElement, use } from "react";
import { useEditDraft } from "../../../editor/drafts/edit-drafts";
import { EditorFrames } from "../../page-editor/EditorFrames";
import type { PageEditor } from "../../page-editor/page-editor";
import { LivePage, type LivePageProps } from "./LivePage";

export const PageEditorContext = createContext<{ editor: PageEditor } | null>(null);

function ignoreEvent(): void {}

/** The live page of the card in view, with the edits of its draft. */
export function EditableLivePage({ children, ...props }: LivePageProps): ReactElement {
  const { editor } = use(PageEditorContext) as { editor: PageEditor };
  const draft = useEditDraft(editor.context.target);
  return (
    <EditorFrames editor={editor} page={draft.page}>
      {(page, isVisible) => (
        <LivePage {...props} page={page} {...(!isVisible && { onNavigate: ignoreEvent, onMessage: ignoreEvent })}>
          {isVisible && children}
        </LivePage>
      )}
    </EditorFrames>
  );
}
