import { infiniteQueryOptions, QueryClient, queryOptions, useQuery } from "@tanstack/react-query";
import { api } from "../../client/api";
import { getApiUrl } from "../../core/api/client";
import type { ChainEntry } from "../../core/iteration/chain-entries";
import type { Viewport } from "../../core/iteration/viewport";
import type { ModelList } from "../../core/models";
import type { InputValues, Result, RunSummary } from "../../core/workflow/run";

/** Data never expires by itself: `server-events.ts` invalidates a query when the server reports a change. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Number.POSITIVE_INFINITY,
      retry: false,
      networkMode: "always",
      refetchOnWindowFocus: false,
      refetchOnReconnect: false,
    },
    mutations: { networkMode: "always" },
  },
});

const PAGE_SIZE = 60;
const MAX_PAGE_SIZE = 1000;

const OFFSET_PAGINATION = {
  initialPageParam: 0,
  getNextPageParam: (lastPage: unknown[], pages: unknown[]) =>
    lastPage.length === PAGE_SIZE ? pages.length * PAGE_SIZE : undefined,
};

/** Fetches all pages, because the gallery's filter and its zip download need every result. */
async function fetchGallery(workflowId: string): Promise<Result[]> {
  // A result that is created between two requests shifts the offsets, so two pages can contain the same result.
  const resultsById = new Map<string, Result>();
  for (let offset = 0; ; offset += MAX_PAGE_SIZE) {
    const page = await api.listGallery({ workflowId, limit: MAX_PAGE_SIZE, offset });
    for (const result of page) resultsById.set(result.id, result);
    if (page.length < MAX_PAGE_SIZE) return [...resultsById.values()];
  }
}

/**
 * The queries that components pass to `useQuery`. Each key starts with the query's name in this table. The results,
 * estimate, chains and trash status of the open workflow are `LiveQuery` instances that the session owns.
 */
export const queries = {
  agentLaunch: () => queryOptions({ queryKey: ["agentLaunch"], queryFn: () => api.getAgentLaunch() }),
  // No event reports each call, so the total is polled while Settings is open.
  agentSpend: () =>
    queryOptions({
      queryKey: ["agentSpend"],
      queryFn: () => api.getAgentSpend(),
      staleTime: 0,
      refetchInterval: 3_000,
    }),
  browserStatus: () => queryOptions({ queryKey: ["browserStatus"], queryFn: () => api.getBrowserStatus() }),
  models: () =>
    queryOptions({ queryKey: ["models"], queryFn: () => api.listModels(), gcTime: Number.POSITIVE_INFINITY }),
  providers: () => queryOptions({ queryKey: ["providers"], queryFn: () => api.listProviders(), staleTime: 0 }),
  preferences: () => queryOptions({ queryKey: ["preferences"], queryFn: () => api.getPreferences(), gcTime: 0 }),
  diskUsage: () => queryOptions({ queryKey: ["diskUsage"], queryFn: () => api.getDiskUsage(), staleTime: 0 }),

  /** Covers change without an event, so the list is refetched on every mount. */
  library: () => queryOptions({ queryKey: ["library"], queryFn: () => api.listWorkflows(), staleTime: 0 }),
  /** The same list under a key that `workflow` events do not invalidate, since every autosave sends one. */
  contextParents: () =>
    queryOptions({ queryKey: ["contextParents"], queryFn: () => api.listWorkflows(), staleTime: 0 }),
  /** The counts of workflows change without a `brand-kits` event, so the home screen refetches it. */
  brandKits: () =>
    queryOptions({ queryKey: ["brandKits"], queryFn: () => api.listBrandKits(), gcTime: Number.POSITIVE_INFINITY }),
  versions: (workflowId: string) =>
    queryOptions({ queryKey: ["versions", workflowId], queryFn: () => api.listVersions({ workflowId }), staleTime: 0 }),
  version: (workflowId: string, versionId: number) =>
    queryOptions({
      queryKey: ["version", workflowId, versionId],
      queryFn: () => api.getVersion({ workflowId, versionId }),
    }),
  removedNodes: (workflowId: string) =>
    queryOptions({ queryKey: ["removedNodes", workflowId], queryFn: () => api.listNodeRemovals({ workflowId }) }),

  runs: (workflowId: string) =>
    infiniteQueryOptions({
      queryKey: ["runs", workflowId],
      queryFn: ({ pageParam }) => api.listRuns({ workflowId, limit: PAGE_SIZE, offset: pageParam }),
      ...OFFSET_PAGINATION,
    }),
  /** A running run is polled, because the bars of its timeline grow between events. More steps mean a longer interval. */
  run: ({ id, status }: RunSummary) =>
    queryOptions({
      queryKey: ["run", status, id],
      queryFn: () => api.getRun({ runId: id }),
      placeholderData: (previousRun) => previousRun,
      refetchInterval: ({ state }) => status === "running" && Math.max(500, (state.data?.steps.length ?? 0) / 2),
    }),
  /** For the form, which has no editor session. */
  workflow: (workflowId: string) =>
    queryOptions({ queryKey: ["workflow", workflowId], queryFn: () => api.getWorkflow({ workflowId }), gcTime: 0 }),
  formRun: (runId: string) =>
    queryOptions({
      queryKey: ["formRun", runId],
      queryFn: () => api.getRun({ runId }),
      refetchInterval: ({ state: { data } }) => data?.status === "running" && Math.max(500, data.steps.length),
      gcTime: 0,
    }),
  formEstimate: (workflowId: string, revision: number, inputs: InputValues) =>
    queryOptions({
      queryKey: ["formEstimate", workflowId, revision, inputs],
      queryFn: () => api.estimateRunWithInputs({ workflowId, body: { inputs } }),
      gcTime: 0,
    }),
  gallery: (workflowId: string) =>
    queryOptions({ queryKey: ["gallery", workflowId], queryFn: () => fetchGallery(workflowId) }),
  nodeHistory: (workflowId: string, nodeId: string) =>
    infiniteQueryOptions({
      queryKey: ["nodeHistory", workflowId, nodeId],
      queryFn: ({ pageParam }) => api.listNodeHistory({ workflowId, nodeId, limit: PAGE_SIZE, offset: pageParam }),
      ...OFFSET_PAGINATION,
    }),
  /** The creation time of the node's newest result, as of the run that ended at `runEndedAt`. */
  lastResultTime: (workflowId: string, nodeId: string, runEndedAt: number | undefined) =>
    queryOptions({
      queryKey: ["lastResultTime", workflowId, nodeId, runEndedAt],
      queryFn: async () => (await api.listNodeHistory({ workflowId, nodeId, limit: 1 }))[0]?.createdAt ?? null,
      enabled: runEndedAt !== undefined,
      placeholderData: (previousTime) => previousTime,
      gcTime: 0,
    }),
  result: (workflowId: string, nodeId: string, resultId: string) =>
    queryOptions({ queryKey: ["result", resultId], queryFn: () => api.getResult({ workflowId, nodeId, resultId }) }),

  /** All cards of a chain, including inactive takes. */
  cards: (chainId: string) =>
    queryOptions({ queryKey: ["cards", chainId], queryFn: () => api.listCards({ chainId }), gcTime: 0 }),
  cardCalls: (cardId: string) =>
    queryOptions({
      queryKey: ["cardCalls", cardId],
      queryFn: async () => (await api.getIteration({ iterationId: cardId })).artifacts.calls,
    }),
  iterationEstimate: (codeModel: string, visionModel: string, takeIndex: number) =>
    queryOptions({
      queryKey: ["iterationEstimate", codeModel, visionModel, takeIndex],
      queryFn: () => api.estimateIteration({ code_model: codeModel, vision_model: visionModel }),
    }),
  allPagesEstimate: (cardId: string, codeModel: string) =>
    queryOptions({
      queryKey: ["allPagesEstimate", cardId, codeModel],
      queryFn: () => api.estimateAllPages({ iterationId: cardId, code_model: codeModel || undefined }),
      gcTime: 0,
    }),
  pages: ({ chainId, id, page }: ChainEntry) =>
    queryOptions({
      queryKey: ["pages", chainId, id],
      queryFn: () => (id ? api.listCardPages({ iterationId: id }) : api.listOriginalPages({ chainId })),
      enabled: page !== null,
    }),
  /** The request is aborted when no component needs it, because a browser has only six connections to the server. */
  renderedPage: ({ chainId, id, path }: ChainEntry) =>
    queryOptions({
      queryKey: ["renderedPage", chainId, id, path],
      queryFn: ({ signal }) =>
        id
          ? api.getCardPage({ iterationId: id, path: path ?? undefined }, { signal })
          : api.getOriginalPage({ chainId, path: path ?? undefined }, { signal }),
    }),
  pageAudit: ({ chainId, id, page, path }: ChainEntry) =>
    queryOptions({
      queryKey: ["pageAudit", chainId, id, path],
      queryFn: () =>
        id
          ? api.getCardAudit({ iterationId: id, path: path ?? undefined })
          : api.getOriginalAudit({ chainId, path: path ?? undefined }),
      enabled: page !== null,
    }),
  chainAudits: (chainId: string) =>
    queryOptions({ queryKey: ["chainAudits", chainId], queryFn: () => api.listChainAudits({ chainId }) }),
  /** Resolves when the screenshot is rendered and in the browser's cache. Unlike an `<img>`, it reports why it failed. */
  screenshotUrl: (assetId: string, path: string | undefined, { width, scheme }: Viewport) =>
    queryOptions({
      queryKey: ["screenshotUrl", assetId, path, width, scheme],
      queryFn: async ({ signal }) => {
        await (await api.getScreenshot({ assetId, path, width, scheme }, { signal })).blob();
        return getApiUrl("getScreenshot", { assetId, path, width, scheme });
      },
    }),
  theme: (assetId: string) =>
    queryOptions({ queryKey: ["theme", assetId], queryFn: ({ signal }) => api.getTheme({ assetId }, { signal }) }),
  /** A null `assetId` denotes a site with no files. */
  siteFiles: (assetId: string | null) =>
    queryOptions({
      queryKey: ["siteFiles", assetId],
      queryFn: () => (assetId ? api.listFiles({ assetId }) : []),
    }),
  /** A file can be 25 MB, so it leaves the cache as soon as no component uses it. */
  siteText: (assetId: string | null, path: string | undefined) =>
    queryOptions({
      queryKey: ["siteText", assetId, path],
      queryFn: async () => (assetId ? (await api.getSiteText({ assetId, path })).text() : ""),
      gcTime: 0,
    }),
};

export function useModels(): ModelList | undefined {
  return useQuery(queries.models()).data;
}

/** Returns whether a request that creates a card should also ask the server to review it. */
export async function fetchAutoReviewPreference(): Promise<boolean> {
  return (await queryClient.fetchQuery(queries.preferences())).autoReview;
}
