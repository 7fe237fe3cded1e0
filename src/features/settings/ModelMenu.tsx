import { Command } from "cmdk";
import { Check, Plug } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactElement, useState } from "react";
import { formatCount } from "../../core/format";
import { type ModelList, type ModelRole, PROVIDER_LABELS, PROVIDERS, parseSlug, toFullSlug } from "../../core/models";
import { showSettings } from "../../editor/session/settings-dialog";
import { Button } from "../../ui/Button";
import styles from "./ModelMenu.module.css";
import { getModelName, getPriceLabel } from "./model-labels";

/** The list is truncated, because OpenRouter has hundreds of models. */
const MAX_MODELS_PER_PROVIDER = 40;

interface ModelMenuProps {
  modelList: ModelList;
  modelRole: ModelRole;
  /** The slug with its provider prefix, or an empty string for the default model. */
  selectedSlug: string;
  setsDefault?: boolean;
  onSelect(slug: string): void;
  onClose(): void;
}

export function ModelMenu({
  modelList,
  modelRole,
  selectedSlug,
  setsDefault,
  onSelect,
  onClose,
}: ModelMenuProps): ReactElement {
  const [query, setQuery] = useState("");
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = modelList.models.filter(
    ({ slug, roles, note = "" }) =>
      roles.includes(modelRole) && words.every((word) => `${slug} ${note}`.toLowerCase().includes(word)),
  );
  const customSlug = words.length === 1 && toFullSlug(query);
  const defaultSlug = modelList.defaults[modelRole];
  const defaultNote = setsDefault
    ? "Follows the providers that are connected"
    : defaultSlug
      ? `Now ${getModelName(defaultSlug)}`
      : "None yet";

  const renderOption = (slug: string, name: string, note?: string): ReactElement => (
    <Command.Item key={slug} value={slug || "default"} className={styles.option} onSelect={() => onSelect(slug)}>
      <Check aria-hidden visibility={slug === selectedSlug ? "visible" : "hidden"} />
      <span className={styles.label}>
        <span>{name}</span>
        {note && <small>{note}</small>}
      </span>
      {slug && <span className={styles.price}>{getPriceLabel(slug, modelList)}</span>}
    </Command.Item>
  );

  return (
    <Popover.Content className={styles.menu} align="end" sideOffset={4} collisionPadding={8} aria-label="Models">
      <Command label="Search models" shouldFilter={false} defaultValue={selectedSlug || "default"} loop>
        <Command.Input value={query} onValueChange={setQuery} placeholder="Search, or type any model’s name" />
        <Command.List label="Models">
          {words.length === 0 && renderOption("", setsDefault ? "Automatic" : "Default", defaultNote)}
          {PROVIDERS.map((provider) => {
            const models = matches.filter(({ slug }) => parseSlug(slug).provider === provider);
            const hiddenCount = models.length - MAX_MODELS_PER_PROVIDER;
            const heading =
              PROVIDER_LABELS[provider] +
              (hiddenCount > 0 ? ` · search to see ${formatCount(hiddenCount, "other")}` : "");
            return (
              models.length > 0 && (
                <Command.Group key={provider} heading={heading}>
                  {models
                    .slice(0, MAX_MODELS_PER_PROVIDER)
                    .map(({ slug, note }) => renderOption(slug, getModelName(slug), note))}
                </Command.Group>
              )
            );
          })}
          {customSlug &&
            !matches.some(({ slug }) => slug === customSlug) &&
            renderOption(customSlug, `Use “${query.trim()}”`, `As ${customSlug}`)}
        </Command.List>
        {words.length > 1 && matches.length === 0 && <p className={styles.emptyMessage}>No model matches.</p>}
      </Command>
      <footer>
        {!setsDefault && (
          <Button
            variant="ghost"
            size="small"
            icon={Plug}
            onClick={() => {
              onClose();
              showSettings();
            }}
          >
            Connect a model
          </Button>
        )}
        <span className={styles.price}>{modelRole === "image" ? "Per image" : "In / out, per million tokens"}</span>
      </footer>
    </Popover.Content>
  );
}
