// Starting and killing the two servers.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire, stripTypeScriptTypes } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";

const HERE = import.meta.dirname;
const ANY_PORT = "127.0.0.1:0";

export interface Server extends AsyncDisposable {
  url: string;
  /** With SIGKILL, so that it saves nothing on its way out. */
  kill(): Promise<void>;
}

/** Starts a server on the data in a directory. */
export type Start = (directory: string) => Promise<Server>;

/** The program's first line of output must end with its port. */
async function start(program: string, parameters: string[]): Promise<Server> {
  const child = spawn(program, parameters, { stdio: ["ignore", "pipe", "inherit"] });
  await once(child, "spawn");
  const ended = once(child, "exit");
  const kill = async () => {
    child.kill("SIGKILL");
    await ended;
  };
  for await (const line of createInterface(child.stdout)) {
    const port = line.match(/:(\d+)\}?$/)?.[1];
    if (port) return { url: `http://127.0.0.1:${port}`, kill, [Symbol.asyncDispose]: kill };
  }
  throw new Error(`${program} ended before it listened`);
}

export function buildBank(): Start {
  const build = ["build", "--release", "--example=bank", "--features=sqlite,tokio"];
  const output = execFileSync("cargo", [...build, "--message-format=json-render-diagnostics"], {
    cwd: join(HERE, "../.."),
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const messages = output.trim().split("\n");
  const program = messages
    .map((line) => (JSON.parse(line) as { executable?: string | null }).executable)
    .findLast(Boolean);
  if (!program) throw new Error("cargo built no program");
  return (directory) => start(program, [ANY_PORT, join(directory, "bank.db")]);
}

export const startWorkerd: Start = (directory) => {
  // The program itself: the package's `bin` may be a wrapper, whose child a kill would miss.
  const program = (createRequire(import.meta.url)("workerd") as { default: string }).default;
  const source = readFileSync(join(HERE, "worker.ts"), "utf8");
  const config = join(directory, "workerd.capnp");
  writeFileSync(join(directory, "worker.js"), stripTypeScriptTypes(source));
  copyFileSync(join(HERE, "workerd.capnp"), config);
  return start(program, [
    "serve",
    config,
    `--socket-addr=http=${ANY_PORT}`,
    `--directory-path=disk=${directory}`,
    "--control-fd=1",
  ]);
};
