import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { AppError } from "../../src/core/errors";
import { CLI_PATH } from "../app/agent-launch";
import { createCommandClient, createStateWaiter, openEventStream } from "../cli/client";
import type { ServerConnection } from "../cli/connection";
import { type LockOwner, readLockOwner } from "../storage/lock";
import type { Workspace } from "../storage/workspace";

export type StudioConnection = Pick<ServerConnection, "api" | "serverUrl" | "events" | "waitForState">;

interface OpenConnection extends StudioConnection {
  owner: LockOwner;
  streamController: AbortController;
}

const CONNECT_TIMEOUT_MS = 30_000;
const RETRY_INTERVAL_MS = 25;

/**
 * Connects each tool call to the server that has the workspace at that time, so the designer can start, stop and
 * restart the studio while an agent runs. If there is none, it starts a background studio.
 */
export class StudioConnector {
  #connection: Promise<OpenConnection> | undefined;
  #activeCallCount = 0;
  #isClosed = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly preferredPort: number,
  ) {}

  async withConnection<Result>(callback: (connection: StudioConnection) => Promise<Result>): Promise<Result> {
    this.#activeCallCount++;
    let connection: OpenConnection | undefined;
    try {
      this.#connection ??= this.#connectToStudio().catch((error: unknown) => {
        this.#connection = undefined;
        throw error;
      });
      connection = await this.#connection;
      return await callback(connection);
    } finally {
      // Another command cannot exit while a stream to its temporary server is open.
      if (--this.#activeCallCount === 0 && connection?.owner.temporary) this.#closeConnection();
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#closeConnection();
  }

  #closeConnection(): void {
    this.#connection?.then(({ streamController }) => streamController.abort()).catch(() => {});
    this.#connection = undefined;
  }

  async #connectToStudio(): Promise<OpenConnection> {
    let child: ChildProcess | undefined;
    let errorOutput = "";
    const deadline = Date.now() + CONNECT_TIMEOUT_MS;
    try {
      for (; Date.now() < deadline && !this.#isClosed; await sleep(RETRY_INTERVAL_MS)) {
        const owner = readLockOwner(this.workspace);
        const connection = owner && (await this.#openConnection(owner).catch(() => undefined));
        if (connection) return connection;
        if (child?.exitCode) throw new AppError("unreachable", `The studio did not start. ${errorOutput.trim()}`);
        // The child exits with status 0 if another process holds the lock while it starts or stops.
        if (child?.exitCode === null) continue;
        child = this.#spawnStudio();
        child.stderr?.setEncoding("utf8").on("data", (text: string) => (errorOutput += text));
      }
    } finally {
      child?.stderr?.destroy();
    }
    throw new AppError("busy", `Another process has locked ${this.workspace.root} and does not respond. Stop it.`);
  }

  async #openConnection(owner: LockOwner): Promise<OpenConnection> {
    const events: StudioConnection["events"] = new EventEmitter();
    events.setMaxListeners(0);
    const streamController = new AbortController();
    const { closed } = await openEventStream(owner, (event) => events.emit("event", event), streamController.signal);
    void closed.then(() => {
      if (!streamController.signal.aborted) this.#connection = undefined;
    });
    const waitForState = createStateWaiter(events, closed);
    return { api: createCommandClient(owner), serverUrl: owner.url, events, waitForState, owner, streamController };
  }

  #spawnStudio(): ChildProcess {
    const args = [CLI_PATH, "background-studio", "--dir", this.workspace.root, "--port", String(this.preferredPort)];
    // On Windows, a process's working directory cannot be renamed or deleted.
    const child = spawn(process.execPath, args, {
      cwd: tmpdir(),
      detached: true,
      stdio: ["ignore", "ignore", "pipe"],
      windowsHide: true,
    });
    child.unref();
    return child;
  }
}
