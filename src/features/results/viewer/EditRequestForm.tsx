import { CornerDownLeft } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { ImageValue } from "../../../core/values";
import { Button } from "../../../ui/Button";
import { Input } from "../../../ui/form";
import styles from "../node-views/image.module.css";
import { appendEditNode } from "./append-edit";

interface EditRequestFormProps {
  nodeId: string;
  image: ImageValue;
  autoFocus?: boolean;
  /** Called with `true` after the Edit node is added, or with `false` when the user cancels. */
  onFinish?(wasAdded: boolean): void;
}

export function EditRequestForm({ nodeId, image, autoFocus, onFinish }: EditRequestFormProps): ReactElement {
  const [request, setRequest] = useState("");
  return (
    <form
      className={`${styles.editForm} nodrag`}
      onSubmit={(event) => {
        event.preventDefault();
        appendEditNode(nodeId, image, request.trim());
        setRequest("");
        onFinish?.(true);
      }}
    >
      <Input
        aria-label="What should change?"
        placeholder="What should change?"
        autoFocus={autoFocus}
        value={request}
        onChange={(event) => setRequest(event.target.value)}
        onKeyDown={(event) => event.key === "Escape" && onFinish?.(false)}
        onBlur={() => request === "" && onFinish?.(false)}
      />
      <Button
        type="submit"
        variant="ghost"
        size="small"
        icon={CornerDownLeft}
        aria-label="Add an Edit node"
        disabled={request.trim() === ""}
      />
    </form>
  );
}
