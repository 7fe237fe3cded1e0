import { FileUp, Plus } from "lucide-react";
import type { ReactElement } from "react";
import { api } from "../../client/api";
import { createAndOpenWorkflow } from "../../editor/session/library";
import { Button } from "../../ui/Button";
import { chooseFiles } from "../../ui/choose-files";
import { showErrorToast } from "../../ui/toast";
import { useSingleFlight } from "../../ui/use-single-flight";
import styles from "./Home.module.css";

async function importWorkflow(): Promise<void> {
  const [file] = await chooseFiles({ accept: ".json,.zip" });
  if (file) await createAndOpenWorkflow(await api.readWorkflowFile({ body: file }));
}

export function NewWorkflow(): ReactElement {
  const runOnce = useSingleFlight();
  return (
    <section className={styles.startPanel} aria-labelledby="explore">
      <div>
        <h2 id="explore">Explore variations</h2>
        <p>Make many, pick the best, refine it.</p>
      </div>
      <svg className={styles.diagram} viewBox="0 0 300 70" aria-hidden>
        <path
          strokeDasharray="4 3"
          d="M46 35h140M46 35c26 0 20-25 48-25h44c28 0 22 25 48 25M46 35c26 0 20 25 48 25h44c28 0 22-25 48-25"
        />
        <path d="M220 35h34" />
        <rect x="1" y="20" width="45" height="30" rx="6" />
        <rect x="94" y="1" width="44" height="18" rx="5" />
        <rect x="94" y="26" width="44" height="18" rx="5" />
        <rect x="94" y="51" width="44" height="18" rx="5" />
        <rect x="186" y="20" width="34" height="30" rx="6" />
        <rect x="254" y="13" width="45" height="44" rx="7" stroke="var(--accent-foreground)" />
      </svg>
      <footer>
        <Button icon={Plus} onClick={(event) => runOnce(() => createAndOpenWorkflow({ nodes: [], edges: [] }), event)}>
          New workflow
        </Button>
        <Button variant="ghost" icon={FileUp} onClick={() => importWorkflow().catch(showErrorToast)}>
          Import
        </Button>
      </footer>
    </section>
  );
}
