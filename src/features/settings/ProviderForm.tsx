import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { type ReactElement, useState } from "react";
import { api } from "../../client/api";
import type { ProviderState } from "../../core/models";
import { Button } from "../../ui/Button";
import { Disclosure, Field, Input } from "../../ui/form";
import styles from "./Settings.module.css";

const API_KEY_URLS = {
  openai: "https://platform.openai.com/api-keys",
  gemini: "https://aistudio.google.com/apikey",
  openrouter: "https://openrouter.ai/keys",
  anthropic: "https://platform.claude.com/settings/keys",
  fal: "https://fal.ai/dashboard/keys",
};

const LOCAL_SERVER_URLS = {
  Ollama: "http://localhost:11434/v1",
  "LM Studio": "http://localhost:1234/v1",
  "llama.cpp": "http://localhost:9931/v1",
  "Older llama.cpp": "http://localhost:8080/v1",
};

interface ProviderFormProps {
  state: ProviderState;
  onSaved(): void;
  onCancel(): void;
  onRemove(): void;
}

export function ProviderForm({ state, onSaved, onCancel, onRemove }: ProviderFormProps): ReactElement {
  const { provider } = state;
  const isLocal = provider === "local";
  const [key, setKey] = useState("");
  const [address, setAddress] = useState(state.address ?? "");
  const saveMutation = useMutation({
    mutationFn: () => api.saveProvider({ provider, body: { key, address } }),
    onSuccess: onSaved,
    gcTime: 0,
  });

  const keyField = (
    <Field label="API key">
      {(id) => (
        <Input
          id={id}
          type="password"
          autoFocus={!isLocal}
          value={key}
          onChange={(event) => setKey(event.target.value)}
        />
      )}
    </Field>
  );
  const addressField = (
    <Field
      label="Address"
      help={isLocal ? undefined : "For a gateway or proxy. The key above goes to this address and to no other."}
    >
      {(id) => (
        <Input
          id={id}
          autoFocus={isLocal}
          placeholder={isLocal ? "Type it, or choose your server below" : undefined}
          spellCheck={false}
          value={address}
          onChange={(event) => setAddress(event.target.value)}
        />
      )}
    </Field>
  );

  return (
    <form
      className={styles.form}
      onSubmit={(event) => {
        event.preventDefault();
        saveMutation.mutate();
      }}
    >
      {isLocal ? (
        <>
          {addressField}
          <div className={styles.buttons}>
            {Object.entries(LOCAL_SERVER_URLS).map(([name, defaultUrl]) => (
              <Button key={name} size="small" onClick={() => setAddress(defaultUrl)}>
                {name}
              </Button>
            ))}
          </div>
          <Disclosure label="It needs a key">{keyField}</Disclosure>
        </>
      ) : (
        <>
          {keyField}
          {state.address ? addressField : <Disclosure label="Use another address">{addressField}</Disclosure>}
        </>
      )}
      {saveMutation.error && (
        <p className={styles.error} role="alert">
          {saveMutation.error.message}
        </p>
      )}
      <div className={styles.buttons}>
        <Button type="submit" variant="primary" disabled={!(isLocal ? address : key).trim() || saveMutation.isPending}>
          Save and test
        </Button>
        <Button variant="ghost" onClick={onCancel}>
          Cancel
        </Button>
        {/* A removed key cannot be restored, so this button is inside the form, where an accidental click is unlikely. */}
        {state.source && (
          <Button variant="ghost" icon={Trash2} onClick={onRemove}>
            Disconnect
          </Button>
        )}
        {!isLocal && (
          <a href={API_KEY_URLS[provider]} target="_blank" rel="noreferrer">
            Get a key
          </a>
        )}
      </div>
    </form>
  );
}
