/**
 * Peers in other languages run in a child process, which times its own batches, interleaved with the other tasks.
 * Requests and replies are lines of tab-separated fields:
 *
 *     prepare, arguments...  ->  task id, encoded bytes    creates a task; exits if its result is incorrect
 *     time, task id, calls   ->  seconds
 */
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { asBuffer } from '../cache.ts';
import { createTempDirectory } from '../harness/temp-directory.ts';
import type { TimedTask } from '../harness/timing.ts';
import { installPythonPeers, installRustPeer, PEERS_DIRECTORY } from './install.ts';

/** A typed array is passed to the peer as the path of a file that holds its bytes. */
type Argument = string | number | ArrayBufferView;

export interface PeerTask extends TimedTask {
  /** The size of the peer's encoded output. */
  byteLength: number;
}

const ONE_THREAD = { OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1', RAYON_NUM_THREADS: '1' };

class PeerProcess {
  private readonly child;
  private readonly replies;
  private readonly closed;
  private readonly command: string[];

  constructor(command: string[]) {
    this.command = command;
    const env = { ...process.env, ...ONE_THREAD };
    this.child = spawn(command[0], command.slice(1), { env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.replies = createInterface({ input: this.child.stdout })[Symbol.asyncIterator]();
    this.closed = new Promise((resolve) => this.child.once('close', resolve));
  }

  async prepare(args: Argument[]): Promise<PeerTask> {
    using directory = createTempDirectory();
    const [id, byteLength] = await this.request(
      'prepare',
      ...args.map((arg, index) => serializeArgument(arg, join(directory.path, `${index}`))),
    );
    return {
      byteLength,
      verify: async () => {},
      time: async (callCount) => (await this.request('time', id, callCount))[0],
    };
  }

  async stop(): Promise<void> {
    this.child.stdin.end();
    await this.closed;
  }

  private async request(...fields: (string | number)[]): Promise<number[]> {
    this.child.stdin.write(`${fields.join('\t')}\n`);
    const reply = await this.replies.next();
    if (reply.done) throw new Error(`${this.command.join(' ')} exited without replying to: ${fields.join(' ')}`);
    return reply.value.split('\t').map(Number);
  }
}

function serializeArgument(arg: Argument, path: string): string | number {
  if (typeof arg !== 'object') return arg;
  writeFileSync(path, asBuffer(arg));
  return path;
}

const peerProcesses = new Map<string, PeerProcess>();

function getPeerProcess(name: string, command: () => string[]): PeerProcess {
  const peer = peerProcesses.get(name) ?? new PeerProcess(command());
  peerProcesses.set(name, peer);
  return peer;
}

/** Creates a task that runs in rust/src/bin/`name`.rs. */
export const createRustTask = (name: string, ...args: Argument[]): Promise<PeerTask> =>
  getPeerProcess(`${name}.rs`, () => [installRustPeer(name)]).prepare(args);

/** Creates a task that runs in python/`name`.py. */
export const createPythonTask = (name: string, ...args: Argument[]): Promise<PeerTask> =>
  getPeerProcess(`${name}.py`, () => [installPythonPeers(), join(PEERS_DIRECTORY, `python/${name}.py`)]).prepare(args);

export async function stopPeerProcesses(): Promise<void> {
  await Promise.all([...peerProcesses.values()].map((peer) => peer.stop()));
  peerProcesses.clear();
}
