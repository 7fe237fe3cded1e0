import type { ReactElement } from "react";
import { api } from "../../client/api";
import type { Workflow } from "../../core/workflow/document";
import { TEMPLATES } from "../../templates";
import { Badge } from "../../ui/status";
import { useSingleFlight } from "../../ui/use-single-flight";
import styles from "./Tile.module.css";

const THUMBNAIL_URLS = import.meta.glob<string>("../../templates/*/thumbnail.svg", {
  eager: true,
  query: "?url",
  import: "default",
});

export function TemplateGrid({ onChoose }: { onChoose(workflow: Workflow): unknown }): ReactElement {
  const runOnce = useSingleFlight();
  return (
    <ul className={styles.grid}>
      {TEMPLATES.map(({ id, name, summary, isFree }) => (
        <li key={id} className={styles.tile}>
          <button
            type="button"
            className={styles.link}
            onClick={(event) => runOnce(() => api.readTemplate({ templateId: id }).then(onChoose), event)}
          >
            <span className={styles.thumbnail}>
              <img src={THUMBNAIL_URLS[`../../templates/${id}/thumbnail.svg`]} alt="" />
            </span>
            <span className={styles.name}>
              <span>{name}</span>
              {isFree && <Badge variant="success">No key</Badge>}
            </span>
            <span className={styles.detail}>{summary}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
