import { MessageSquarePlus } from "lucide-react";
import type { ReactElement } from "react";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { openPageView } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { Disclosure, Field, TextArea } from "../../../ui/form";
import { Section } from "../../../ui/Section";
import { ModelPicker } from "../../settings/ModelPicker";
import { BUILTIN_DESCRIPTION, ConnectModelButton } from "../cards/ConnectModelButton";
import type { NextStep } from "../next-step";
import { Attachments } from "./Attachments";
import { CommentList } from "./CommentList";
import styles from "./Inspector.module.css";
import { TemplateEditor } from "./TemplateEditor";

type TextSettingName = "overall_goal" | "request" | "code_instructions" | "vision_instructions";

interface NextStepTabProps {
  entry: ChainEntry;
  step: NextStep;
  /** The page view has its own request field. */
  isInPageView?: boolean;
}

export function NextStepTab({ entry, step, isInPageView }: NextStepTabProps): ReactElement {
  const { settings, editSettings } = step;

  const renderTextField = (name: TextSettingName, label: string, placeholder: string): ReactElement => (
    <Field label={label}>
      {(id) => (
        <TextArea
          id={id}
          rows={name === "overall_goal" ? 2 : 1}
          placeholder={placeholder}
          value={settings[name]}
          onChange={(event) => editSettings({ [name]: event.target.value })}
        />
      )}
    </Field>
  );
  const renderModelField = (role: "code" | "vision", label: string): ReactElement => (
    <Field label={label}>
      {(id) => (
        <ModelPicker
          id={id}
          modelRole={role}
          value={settings[`${role}_model`]}
          onChange={(slug) => editSettings({ [`${role}_model`]: slug })}
        />
      )}
    </Field>
  );
  const renderTemplateField = (name: "code_template" | "vision_template", label: string): ReactElement => (
    <Field label={label}>
      {(id) => <TemplateEditor id={id} value={settings[name]} onChange={(value) => editSettings({ [name]: value })} />}
    </Field>
  );
  const modelFields = (
    <>
      {renderModelField("code", "Code model")}
      {renderModelField("vision", "Vision model")}
    </>
  );

  if (step.isBuiltin) {
    return (
      <>
        <div className={styles.builtinNotice}>
          <p>{BUILTIN_DESCRIPTION}</p>
          <p>With a model, Iterate works towards your goal, follows your requests and scores each card.</p>
          <ConnectModelButton step={step} />
        </div>
        {settings.comments.length > 0 && (
          <Section title="Comments, for a model">
            <CommentList step={step} />
          </Section>
        )}
        {modelFields}
      </>
    );
  }
  const addCommentButton = (
    <Button variant="ghost" size="small" icon={MessageSquarePlus} onClick={() => openPageView(entry, "comment")}>
      Add comment
    </Button>
  );
  return (
    <div className={styles.stack}>
      {renderTextField("overall_goal", "Goal", "What is the page for, and how should it feel?")}
      {!isInPageView &&
        renderTextField(
          "request",
          "Request, for this step only",
          entry.page ? "Left empty, the critique leads." : "Anything to add?",
        )}
      {entry.page && (
        <Section title="Comments" accessory={addCommentButton}>
          {settings.comments.length > 0 && <CommentList step={step} />}
        </Section>
      )}
      <Attachments step={step} />
      {renderTextField("code_instructions", "Instructions for the code model", "Anything to keep or avoid?")}
      {renderTextField("vision_instructions", "Instructions for the vision model", "Anything to look at closely?")}
      {modelFields}
      <Disclosure label="Prompt templates">
        {renderTemplateField("code_template", "Code prompt template")}
        {renderTemplateField("vision_template", "Vision prompt template")}
      </Disclosure>
    </div>
  );
}
