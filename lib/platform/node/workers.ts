import type { WorkerListener, WorkerReply, WorkerThread } from '../types.ts';
import { getSelectedIsa } from './kernels.ts';
import { packageRoot } from './package.ts';

const loadThreads = () => process.getBuiltinModule('node:worker_threads');

export const getCoreCount = (): number => process.getBuiltinModule('node:os').availableParallelism();

/** Loads what `startWorker` needs, a part in each step, since each takes milliseconds. */
export function* loadWorkerSupport(): Generator<void, void, void> {
  for (const name of ['node:stream', 'node:worker_threads']) {
    process.getBuiltinModule(name);
    yield;
  }
}

/** A worker runs a file of the installed package. */
export const canStartWorkers = packageRoot !== undefined;

/** Bun 1.3 crashes when a worker that listens on a transferred port ends. */
export const canStopWorkers = !process.versions.bun;

export function startWorker<Request, Result>(listener: WorkerListener<Result>): WorkerThread<Request> {
  const { MessageChannel, receiveMessageOnPort, Worker } = loadThreads();
  const { port1: port, port2: workerPort } = new MessageChannel();
  const worker = new Worker(`${packageRoot}dist/worker.js`, {
    workerData: workerPort,
    transferList: [workerPort],
    // The process's own flags and preloaded modules are for the user's code, of which a worker runs none.
    execArgv: [],
    // Copying the whole environment and creating the process's output streams would block this thread for milliseconds.
    env: { LANEPACK_ISA: getSelectedIsa(), LANEPACK_PREBUILD: process.env.LANEPACK_PREBUILD ?? packageRoot },
    stdout: true,
    stderr: true,
  });
  let exitCause: unknown = new Error('a worker exited');
  worker.once('message', () => listener.onReady());
  worker.on('error', (error) => (exitCause = error)).once('exit', () => listener.onExit(exitCause));
  worker.unref();
  port.on('message', (reply) => listener.onReply(reply)).unref();
  return {
    post: (request) => port.postMessage(request),
    pollReplies() {
      for (let reply = receiveMessageOnPort(port); reply; reply = receiveMessageOnPort(port))
        listener.onReply(reply.message);
    },
    setReferenced: (isReferenced) => (isReferenced ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
}

/** The other side of `startWorker`. */
export function serveRequests<Request, Result>(handleRequest: (request: Request) => Result): void {
  const { parentPort, workerData: port } = loadThreads();
  const createReply = (request: Request): WorkerReply<Result> => {
    try {
      return { result: handleRequest(request) };
    } catch (error) {
      return { errorMessage: (error as Error).message };
    }
  };
  port.on('message', (request: Request) => port.postMessage(createReply(request)));
  parentPort?.postMessage('ready');
}
