import { networkInterfaces } from "node:os";
import { LRUCache } from "lru-cache";
import type { ImportedSite, UrlImport } from "../../src/core/api/endpoints/url-imports";
import { AppError } from "../../src/core/errors";
import { truncateText } from "../../src/core/format";
import { parseWebAddress } from "../../src/core/url-import";
import type { Job } from "../jobs/job";
import type { JobManager } from "../jobs/job-manager";
import { isPageNetworkEnabled } from "../render/network/page-network";
import type { Renderer } from "../render/types";
import type { AddressPolicy } from "../sites/url/address-rules";
import type { AssetStore } from "../storage/assets/asset-store";
import type { AssetGarbageCollector } from "../storage/assets/garbage-collector";
import type { Environment } from "../storage/environment";
import { normalizeError } from "../storage/normalize-error";

const MAX_RETAINED_IMPORTS = 100;

type ImportJob = Job<Omit<UrlImport, "jobId">, ImportedSite>;

interface Dependencies {
  environment: Environment;
  assets: AssetStore;
  renderer: Renderer;
  jobs: JobManager;
  garbageCollector: AssetGarbageCollector;
  /** Whether this server, or one of its preview servers, listens on `port`. */
  isOwnPort(port: number): boolean;
}

/** Runs each import from a web address as a job, and retains its outcome for clients that poll. */
export class UrlImporter {
  readonly #jobs = new LRUCache<string, ImportJob>({ max: MAX_RETAINED_IMPORTS });

  constructor(private readonly dependencies: Dependencies) {}

  /** `studioHost` is the `Host` header of the request. Behind a proxy it is another name of this server. */
  startImport(request: { url: string; maxPages: number; studioHost: string; publicOnly?: boolean }): ImportJob {
    const { jobs, assets, renderer, garbageCollector } = this.dependencies;
    const url = parseWebAddress(request.url);
    if (!url) {
      throw new AppError(
        "invalid",
        `url is “${truncateText(request.url, 80)}”, which is not a web address. Write one like https://example.com or localhost:3000.`,
      );
    }
    const policy = this.#createPolicy(request.publicOnly ? undefined : url, request.studioHost);
    const state: ImportJob["state"] = { status: "running", stage: "Connecting" };
    const onProgress = ({ stage = "" }): void => void Object.assign(state, { stage });
    const job: ImportJob = jobs.start({ type: "import", workflowId: "", state, onProgress }, async (context) => {
      const { signal, reportProgress } = context;
      const reportStage = (stage: string): void => reportProgress({ stage });
      try {
        const { copySite } = await import("../sites/url/copy-site");
        const options = { maxPages: request.maxPages, policy, assets, renderer, signal, reportStage };
        const result = await garbageCollector.trackUpload(() => copySite(url, options));
        Object.assign(state, { status: "done", result });
        return result;
      } catch (cause) {
        const error = signal.aborted ? new AppError("cancelled", "Stopped.") : cause;
        Object.assign(state, { status: signal.aborted ? "cancelled" : "failed", error: normalizeError(error) });
        throw error;
      }
    });
    this.#jobs.set(job.id, job);
    return job;
  }

  getImport(jobId: string): UrlImport {
    return { jobId, ...this.#getJob(jobId).state };
  }

  async waitForImport(jobId: string): Promise<UrlImport> {
    await this.#getJob(jobId).waitWhileRunning();
    return this.getImport(jobId);
  }

  stopImport(jobId: string): Promise<UrlImport> {
    this.#getJob(jobId).cancel();
    return this.waitForImport(jobId);
  }

  #getJob(jobId: string): ImportJob {
    const job = this.#jobs.get(jobId);
    if (job) return job;
    throw new AppError("not-found", `No import has the id “${jobId}”. Burnish may have restarted, so import it again.`);
  }

  #createPolicy(typedUrl: URL | undefined, studioHost: string): AddressPolicy {
    const { environment, isOwnPort } = this.dependencies;
    return {
      typedOrigin: typedUrl?.origin,
      isNetworkEnabled: isPageNetworkEnabled(environment),
      machineAddresses: Object.values(networkInterfaces()).flatMap((entries = []) =>
        entries.map(({ address }) => address),
      ),
      studioHost,
      isOwnPort,
    };
  }
}
