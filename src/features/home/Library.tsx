import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatCount } from "../../core/format";
import { queries } from "../../editor/queries/queries";
import { Button } from "../../ui/Button";
import { Input } from "../../ui/form";
import { EmptyState } from "../../ui/status";
import tiles from "../library/Tile.module.css";
import { EmptyTrash } from "./EmptyTrash";
import styles from "./Home.module.css";
import { WorkflowTile } from "./WorkflowTile";

const INITIAL_VISIBLE_COUNT = 8;
const PAGE_SIZE = 48;

function normalizeText(text: string): string {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

/** Lists the user's workflows or the trash. Renders nothing if there are no workflows. */
export function Library(): ReactNode {
  const { data: workflows = [], error } = useQuery(queries.library());
  const [query, setQuery] = useState("");
  const [showsTrash, setShowsTrash] = useState(false);
  const [visibleCount, setVisibleCount] = useState(INITIAL_VISIBLE_COUNT);
  if (error) return <EmptyState>{error.message}</EmptyState>;
  if (workflows.length === 0) return null;

  const words = normalizeText(query).split(/\s+/);
  const listedWorkflows = workflows.filter(({ trashed }) => trashed === showsTrash);
  const matches = listedWorkflows.filter(({ name }) => words.every((word) => normalizeText(name).includes(word)));
  const emptyMessage = showsTrash ? "The trash is empty." : "Start a new workflow above, or choose a template below.";

  return (
    <section className={styles.section} aria-labelledby="library">
      <header>
        <h2 id="library">{showsTrash ? "Trash" : "Recent"}</h2>
        {showsTrash && listedWorkflows.length > 0 && (
          <EmptyTrash workflowCount={listedWorkflows.length} onEmptied={() => setShowsTrash(false)} />
        )}
        <Button variant="ghost" icon={Trash2} aria-pressed={showsTrash} onClick={() => setShowsTrash(!showsTrash)}>
          Trash
        </Button>
        <Input
          className={styles.search}
          type="search"
          aria-label="Search workflows"
          placeholder="Search"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      </header>
      {matches.length === 0 && (
        <EmptyState>
          {listedWorkflows.length > 0 ? `Nothing here is named “${query}”. Try fewer words.` : emptyMessage}
        </EmptyState>
      )}
      <ul className={tiles.grid}>
        {matches.slice(0, visibleCount).map((workflow) => (
          <WorkflowTile key={workflow.id} workflow={workflow} />
        ))}
      </ul>
      {matches.length > visibleCount && (
        <Button
          className={styles.showMoreButton}
          detail={formatCount(matches.length - visibleCount, "older workflow")}
          onClick={() => setVisibleCount(visibleCount + PAGE_SIZE)}
        >
          Show more
        </Button>
      )}
    </section>
  );
}
