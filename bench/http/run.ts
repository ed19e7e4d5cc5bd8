// Runs the bank example beside Durable Objects on workerd, and prints deposits a second.
//
// `npm start -- [SECONDS]` takes laps of that length. It needs cargo and wrk.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempDisposableSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

import { buildBank, type Server, type Start, startWorkerd } from "./servers.ts";

const ACCOUNTS = 100;
const KEYS = Array.from({ length: ACCOUNTS }, (_, index) => index + 1);
const LAPS = 3;
/** Enough for each of workerd's 100 logs to reach its full 1,000 pages. A sync costs more until then. */
const WARM_UP_DEPOSITS = 110_000;
const DEPOSITS_BEFORE_KILL = 2000;

/** What deposits.lua prints. */
interface Load {
  answered: number;
  failed: number;
  microseconds: number;
}

async function load(server: Server, connections: number, seconds: number): Promise<Load> {
  const script = join(import.meta.dirname, "deposits.lua");
  const options = ["-t1", `-c${connections}`, `-d${seconds}s`, "--timeout=30s", `-s${script}`];
  const { stdout } = await promisify(execFile)("wrk", [...options, server.url, `${ACCOUNTS}`]);
  const result = JSON.parse(stdout.slice(stdout.lastIndexOf("{"))) as Load;
  assert(result.answered > 0 && result.failed === 0, `requests failed:\n${stdout}`);
  return result;
}

async function cents(response: Response): Promise<number> {
  assert.equal(response.status, 200);
  return ((await response.json()) as { cents: number }).cents;
}

function balances(server: Server): Promise<number[]> {
  return Promise.all(KEYS.map((key) => fetch(`${server.url}/accounts/${key}`).then(cents)));
}

/** Kills the server in the midst of deposits. Gives the last balance that each account reported. */
async function killUnderLoad(server: Server): Promise<number[]> {
  let answered = 0;
  const client = async (key: number) => {
    const deposit = { method: "POST", body: '{"cents":1}' };
    let balance = 0;
    try {
      for (;;) {
        balance = await fetch(`${server.url}/accounts/${key}/deposit`, deposit).then(cents);
        if (++answered === DEPOSITS_BEFORE_KILL) await server.kill();
      }
    } catch (error) {
      if (answered < DEPOSITS_BEFORE_KILL) throw error;
      return balance;
    }
  };
  return Promise.all(KEYS.map(client));
}

/** A server with its data, and a count of the deposits that it has acknowledged to wrk. */
class Side {
  #server: Server;
  #restart: () => Promise<Server>;
  #answered = 0;
  /** wrk stops with a request open on each connection, which may take effect. */
  #abandoned = 0;

  constructor(server: Server, restart: () => Promise<Server>) {
    this.#server = server;
    this.#restart = restart;
  }

  /** Gives deposits a second. */
  async lap(connections: number, seconds: number): Promise<number> {
    const { answered, microseconds } = await load(this.#server, connections, seconds);
    this.#answered += answered;
    this.#abandoned += connections;
    return (answered / microseconds) * 1e6;
  }

  async warmUp(): Promise<void> {
    while (this.#answered < WARM_UP_DEPOSITS) await this.lap(64, 3);
  }

  /** The server must have all that wrk was told of, and lose no answered deposit in a kill. */
  async check(): Promise<void> {
    const total = (await balances(this.#server)).reduce((sum, balance) => sum + balance);
    const extra = total - this.#answered;
    assert(0 <= extra && extra <= this.#abandoned, `${total} cents for ${this.#answered} deposits`);

    const reported = await killUnderLoad(this.#server);
    await using restarted = await this.#restart();
    for (const [index, kept] of (await balances(restarted)).entries()) {
      const told = reported[index]!;
      assert(kept === told || kept === told + 1, `an account reported ${told}, and kept ${kept}`);
    }
  }
}

const seconds = Number(process.argv[2] ?? 5);
assert(Number.isInteger(seconds) && seconds > 0, "usage: npm start -- [SECONDS]");

await using cleanup = new AsyncDisposableStack();

async function openSide(start: Start): Promise<Side> {
  // The system's temporary directory may be in memory.
  const parent = join(import.meta.dirname, "../target");
  mkdirSync(parent, { recursive: true });
  const { path } = cleanup.use(mkdtempDisposableSync(join(parent, "http-")));
  const side = new Side(cleanup.use(await start(path)), () => start(path));
  await side.warmUp();
  return side;
}

const [xactor, workerd] = [await openSide(buildBank()), await openSide(startWorkerd)];
console.log("| Over HTTP, deposits a second | xactor | workerd | Times as good |\n|---|--:|--:|--:|");
for (const [name, connections] of [["1 connection", 1], ["64 connections", 64]] as const) {
  let [ours, theirs] = [0, 0];
  for (let lap = 0; lap < LAPS; lap++) {
    ours = Math.max(ours, await xactor.lap(connections, seconds));
    theirs = Math.max(theirs, await workerd.lap(connections, seconds));
  }
  console.log(`| ${name} | ${ours.toFixed()} | ${theirs.toFixed()} | ${(ours / theirs).toFixed(2)} |`);
}
await xactor.check();
await workerd.check();
console.log("\nBoth kept every acknowledged deposit through a SIGKILL.");
