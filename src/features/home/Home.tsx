import clsx from "clsx";
import { Settings } from "lucide-react";
import { type ReactElement, useEffect } from "react";
import { useModels } from "../../editor/queries/queries";
import { createAndOpenTemplate } from "../../editor/session/library";
import { showSettings } from "../../editor/session/settings-dialog";
import { Button } from "../../ui/Button";
import logo from "../../ui/logo.svg";
import { TemplateGrid } from "../library/TemplateGrid";
import { BrandKits } from "./BrandKits";
import styles from "./Home.module.css";
import { ImprovePage } from "./ImprovePage";
import { Library } from "./Library";
import { NewWorkflow } from "./NewWorkflow";
import { useGoalDraft } from "./start-workflow";
import { useFileImport } from "./use-file-import";

export function Home(): ReactElement {
  const { goal } = useGoalDraft();
  const isDraggingFiles = useFileImport(goal);
  const hasOnlyBuiltinProvider = useModels()?.connected.every((provider) => provider === "builtin");
  useEffect(() => {
    document.title = "Burnish";
  }, []);

  return (
    <div className={clsx(styles.home, isDraggingFiles && styles.dropTarget)}>
      <header>
        <img src={logo} alt="" width={22} height={22} />
        <h1>Burnish</h1>
        <Button variant="ghost" icon={Settings} onClick={() => showSettings()}>
          {hasOnlyBuiltinProvider ? "Connect a model" : "Settings"}
        </Button>
      </header>
      <main>
        <div className={styles.startPanels}>
          <ImprovePage goal={goal} onGoalChange={(newGoal) => useGoalDraft.setState({ goal: newGoal })} />
          <NewWorkflow />
        </div>
        <Library />
        <BrandKits />
        <section className={styles.section} aria-labelledby="templates">
          <header>
            <h2 id="templates">Templates</h2>
          </header>
          <TemplateGrid onChoose={createAndOpenTemplate} />
        </section>
      </main>
    </div>
  );
}
