import { ArrowUp, Plug, Sparkles, Square } from "lucide-react";
import { type ReactElement, useEffect, useRef } from "react";
import { useDocument } from "../../editor/document/document";
import { useModels } from "../../editor/queries/queries";
import { showSettings } from "../../editor/session/settings-dialog";
import { Button } from "../../ui/Button";
import { Field, TextArea } from "../../ui/form";
import { Panel, PanelBody } from "../../ui/Panel";
import { EmptyState } from "../../ui/status";
import { ModelPicker } from "../settings/ModelPicker";
import styles from "./Ask.module.css";
import { sendAssistantRequest, useConversation } from "./conversation";
import { TurnView } from "./TurnView";

const EMPTY_WORKFLOW_EXAMPLES = [
  "Draw six logo ideas for a bakery, let me pick one and turn it into an SVG",
  "Make three takes on a landing page for a yoga studio and keep the best",
  "Crop my photo for Instagram, LinkedIn and X",
];
const EDIT_EXAMPLES = [
  "Keep refining the result until it scores 90",
  "Let me pick the winner by hand",
  "Explain what this workflow does",
];

/** The side panel in which the user asks a model to create or change the workflow. */
export function AskPanel(): ReactElement {
  const workflowId = useDocument((state) => state.id);
  const isWorkflowEmpty = useDocument((state) => state.workflow.nodes.length === 0);
  const { turns: allTurns, draft, model } = useConversation();
  const modelList = useModels();
  const fieldRef = useRef<HTMLTextAreaElement>(null);
  const logRef = useRef<HTMLDivElement>(null);
  const turns = allTurns.filter((turn) => turn.workflowId === workflowId);
  const lastTurn = turns.at(-1);

  useEffect(() => {
    if (lastTurn) logRef.current?.scrollIntoView({ block: "end" });
  }, [lastTurn]);

  function sendDraft(): void {
    if (!draft.trim() || lastTurn?.stopRequest) return;
    useConversation.setState({ draft: "" });
    void sendAssistantRequest(draft.trim());
  }

  function applyExample(example: string): void {
    useConversation.setState({ draft: example });
    fieldRef.current?.focus();
  }

  if (modelList?.connected.length === 0 && !lastTurn) {
    const connectButton = (
      <Button icon={Plug} onClick={() => showSettings()}>
        Connect a model
      </Button>
    );
    return (
      <Panel title="Ask">
        <PanelBody>
          <EmptyState icon={Sparkles} action={connectButton}>
            Describe a workflow in words, and a model builds it on the canvas. This needs an AI model.
          </EmptyState>
        </PanelBody>
      </Panel>
    );
  }

  const composer = (
    <div className={styles.composer}>
      <TextArea
        ref={fieldRef}
        autoFocus
        rows={3}
        aria-label="Your request"
        placeholder={isWorkflowEmpty ? "What do you want to make?" : "What should change?"}
        value={draft}
        onChange={(event) => useConversation.setState({ draft: event.target.value })}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          // Otherwise Mod+Enter would reach the global shortcut handler and run the workflow.
          event.stopPropagation();
          event.preventDefault();
          sendDraft();
        }}
      />
      <Field label="Model">
        {(id) => (
          <ModelPicker
            id={id}
            modelRole="text"
            value={model}
            onChange={(slug) => useConversation.setState({ model: slug })}
          />
        )}
      </Field>
      {lastTurn?.stopRequest ? (
        <Button icon={Square} onClick={lastTurn.stopRequest}>
          Stop
        </Button>
      ) : (
        <Button icon={ArrowUp} disabled={!draft.trim()} onClick={sendDraft}>
          {isWorkflowEmpty ? "Build it" : "Send"}
        </Button>
      )}
    </div>
  );

  return (
    <Panel title="Ask" footer={composer}>
      <PanelBody>
        {!lastTurn && (
          <div className={styles.examples}>
            <p>
              Describe a workflow, or a change to this one. It appears on the canvas, and nothing runs until you say so.
            </p>
            {(isWorkflowEmpty ? EMPTY_WORKFLOW_EXAMPLES : EDIT_EXAMPLES).map((example) => (
              <button key={example} type="button" onClick={() => applyExample(example)}>
                {example}
              </button>
            ))}
          </div>
        )}
        <div ref={logRef} className={styles.turns} role="log" aria-label="Conversation" tabIndex={lastTurn ? 0 : -1}>
          {turns.map((turn) => (
            <TurnView key={turn.id} turn={turn} isLatest={turn === lastTurn} />
          ))}
        </div>
      </PanelBody>
    </Panel>
  );
}
