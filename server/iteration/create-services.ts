import type { JobManager } from "../jobs/job-manager";
import type { Models } from "../models/types";
import type { SiteEditor } from "../sites/editing/site-editor";
import type { Database } from "../storage/database";
import type { EventLog } from "../storage/events";
import { AffectedPageStore } from "../storage/repositories/affected-pages";
import { CardNoteStore } from "../storage/repositories/agents";
import { ChainStore } from "../storage/repositories/chains";
import { ClientFeedbackStore } from "../storage/repositories/client-feedback";
import { EditDraftStore } from "../storage/repositories/edit-drafts";
import { IterationStore } from "../storage/repositories/iterations";
import { PageCaptureStore } from "../storage/repositories/page-captures";
import { ReviewStore } from "../storage/repositories/reviews";
import type { WorkflowStore } from "../storage/repositories/workflows";
import { AgentEditor } from "./agents/agent-editor";
import { CardNoteService } from "./agents/card-notes";
import { AllPagesRunner } from "./all-pages/all-pages-runner";
import { CardAudits } from "./audits/card-audits";
import { AutoRunner } from "./auto/auto-runner";
import { CandidateJudge } from "./auto/candidate-judge";
import { ChainAssigner } from "./chains/chain-assigner";
import { ChainCreator } from "./chains/chain-creator";
import { ChainEditor } from "./chains/chain-editor";
import { ChainEvents } from "./chains/chain-events";
import { ChainJobFactory } from "./chains/chain-job-factory";
import { ChainJobs } from "./chains/chain-jobs";
import { ChainQueries } from "./chains/chain-queries";
import { IterateNodeService } from "./chains/iterate-node-service";
import { SourceLoader } from "./chains/iteration-source";
import { ManualEditResolver } from "./chains/manual-edit";
import { NodeSynchronizer } from "./chains/node-synchronizer";
import { RequestQueue } from "./chains/request-queue";
import { SettingsResolver } from "./chains/settings-resolver";
import { TakeRecorder } from "./chains/take-recorder";
import { TakeRunner } from "./chains/take-runner";
import { ChangeService } from "./changes/change-service";
import { ClientReviewService } from "./client-review/client-review-service";
import { IterationController } from "./controller";
import { PageChecker } from "./pages/page-checker";
import { PageHistory } from "./pages/page-history";
import { PageService } from "./pages/page-service";
import { CaptureProvider } from "./review/capture-provider";
import { ReviewCache } from "./review/review-cache";
import { Reviewer } from "./review/reviewer";
import { withTileCache } from "./review/tile-cache";
import type { MediaServices } from "./write-page";

interface Dependencies extends MediaServices {
  db: Database;
  events: EventLog;
  workflows: WorkflowStore;
  jobs: JobManager;
  siteEditor: SiteEditor;
  /** Model calls go through `jobs`, so only model names and prices are read here. */
  models: Pick<Models, "resolveModel" | "estimateCost">;
  refreshPreview(workflowId: string): Promise<void>;
}

/** The entry points of this directory. `nodeService` is for the Iterate runner, and the others are for the API. */
export interface IterationServices {
  controller: IterationController;
  creator: ChainCreator;
  editor: ChainEditor;
  queries: ChainQueries;
  pages: PageService;
  cardAudits: CardAudits;
  changes: ChangeService;
  clientReviews: ClientReviewService;
  agentEditor: AgentEditor;
  cardNotes: CardNoteService;
  nodeService: IterateNodeService;
}

/** Constructs the classes of this directory for the composition root, dependencies first. */
export function createIterationServices(dependencies: Dependencies): IterationServices {
  const { db, events, workflows, jobs, models, assets, images, renderer, audits, refreshPreview } = dependencies;
  const media = { assets, images, audits, renderer: withTileCache(renderer) };
  const chains = new ChainStore(db);
  const iterations = new IterationStore(db);
  const reviews = new ReviewStore(db);
  const affectedPages = new AffectedPageStore(db);
  const pageCaptures = new PageCaptureStore(db);
  const feedback = new ClientFeedbackStore(db);
  const chainEvents = new ChainEvents(events, workflows, chains, iterations);
  const sources = new SourceLoader(chains, iterations, assets);
  const resolver = new SettingsResolver(workflows, assets, models);
  const changes = new ChangeService(iterations, sources, assets);
  const chainJobs = new ChainJobs(jobs, chains, chainEvents);

  const cardAudits = new CardAudits(audits, sources, iterations, assets, workflows.brandKits);
  const history = new PageHistory(db, affectedPages, chains, iterations, chainEvents, assets);
  const captures = new CaptureProvider(jobs, history, pageCaptures, chains, iterations, chainEvents, media);
  const checker = new PageChecker(jobs, affectedPages, history, captures, cardAudits, sources, iterations, assets);
  checker.startPendingChecks();
  const reviewCache = new ReviewCache(db, reviews, iterations);
  const reviewer = new Reviewer(jobs, reviewCache, captures, sources, chains, chainEvents, media);

  const recorder = new TakeRecorder(db, chains, iterations, chainEvents, checker, cardAudits, media);
  const takeRunner = new TakeRunner(recorder, captures, reviewer, iterations, chainEvents, media);
  const judge = new CandidateJudge(reviewer, captures, checker, cardAudits, db, chains, iterations, media);
  const autoRunner = new AutoRunner(takeRunner, recorder, judge, sources, resolver, chains, iterations, chainEvents);
  const allPagesRunner = new AllPagesRunner(recorder, captures, reviewer, iterations, chainEvents, models, media);
  const jobFactory = new ChainJobFactory(
    chainJobs,
    resolver,
    takeRunner,
    autoRunner,
    allPagesRunner,
    renderer,
    new ManualEditResolver(assets, dependencies.siteEditor, changes),
  );
  const queue = new RequestQueue(chainJobs, jobFactory, sources, chains, chainEvents);

  const assigner = new ChainAssigner(chains, iterations, chainJobs, chainEvents);
  const synchronizer = new NodeSynchronizer(workflows, chains, iterations, chainJobs, refreshPreview);
  const queries = new ChainQueries(
    chains,
    iterations,
    reviews,
    assets,
    chainJobs,
    reviewer,
    affectedPages,
    checker,
    queue,
    feedback,
    new EditDraftStore(db, events),
  );
  const cardNotes = new CardNoteService(new CardNoteStore(db), sources, iterations, queries, changes);
  return {
    controller: new IterationController(
      jobFactory,
      chainJobs,
      reviewer,
      sources,
      resolver,
      synchronizer,
      queue,
      allPagesRunner,
      assets,
    ),
    creator: new ChainCreator(db, workflows, chains, assets, resolver),
    editor: new ChainEditor(db, chains, iterations, chainJobs, chainEvents, captures, sources),
    queries,
    pages: new PageService(sources, history, checker, captures, cardAudits, affectedPages, iterations, reviews, assets),
    cardAudits,
    changes,
    clientReviews: new ClientReviewService(sources, iterations, feedback, chainEvents, media),
    agentEditor: new AgentEditor(
      jobs,
      chainJobs,
      sources,
      synchronizer,
      resolver,
      cardNotes,
      captures,
      recorder,
      media,
    ),
    cardNotes,
    nodeService: new IterateNodeService(assigner, jobFactory, chainJobs, captures, sources, chains, iterations, assets),
  };
}
