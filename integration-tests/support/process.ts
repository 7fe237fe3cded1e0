import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createApiClient, createIsolatedEnv } from "./api";

const CLI_PATH = fileURLToPath(new URL("../../dist/server/burnish.js", import.meta.url));

/** Starts the built server in a child process, for tests that kill it and for benchmarks. */
export async function spawnStudio(dir, env = {}, { bin = CLI_PATH, port = 0, maxFileSizeKiB = undefined } = {}) {
  const ulimitPrefix = maxFileSizeKiB ? ["bash", "-c", `ulimit -f ${maxFileSizeKiB}; exec "$@"`, "bash"] : [];
  const [program, ...args] = [
    ...ulimitPrefix,
    process.execPath,
    bin,
    "--dir",
    dir,
    "--port",
    String(port),
    "--no-open",
  ];
  const child = spawn(program, args, {
    env: { ...createIsolatedEnv(dir), ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  child.stderr.on(
    "data",
    (chunk) => /^(Burnish is serving|An agent has started)/.test(chunk) || process.stderr.write(chunk),
  );
  const exitPromise = once(child, "exit");
  const url = await new Promise((resolve, reject) => {
    child.stdout.on("data", (chunk) => {
      const urlMatch = /http:\/\/\S+/.exec(String(chunk));
      if (urlMatch) resolve(urlMatch[0]);
    });
    exitPromise.then(([code, signal]) =>
      reject(new Error(`The server exited with ${signal ?? `code ${code}`} before it started listening.`)),
    );
  });
  const stopProcess = async (signal) => {
    child.kill(signal);
    await exitPromise;
  };
  return {
    url,
    dir,
    pid: child.pid,
    exitSignal: exitPromise.then(([, signal]) => signal),
    ...createApiClient(url, { keepAlive: port === 0 }),
    close: () => stopProcess("SIGTERM"),
    kill: () => stopProcess("SIGKILL"),
  };
}

const FAKE_TTY_MODULE = "data:text/javascript,process.stdin.isTTY=process.stderr.isTTY=true";

/** Starts the CLI with `args` in `cwd`. `isTerminal` sets `isTTY` on its stdin and stderr. */
export function startCommand(args, { cwd, env = {}, isTerminal = false, bin = CLI_PATH }) {
  const child = spawn(process.execPath, [...(isTerminal ? ["--import", FAKE_TTY_MODULE] : []), bin, ...args], {
    cwd,
    env: { ...createIsolatedEnv(cwd), ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  return { child, output, completion: once(child, "close").then(([code]) => ({ code, ...output })) };
}

export function runCommand(args, options) {
  return startCommand(args, options).completion;
}
