// The pool's workers need shared memory, which most pages lack. So all work runs on the calling thread.

export const canStartWorkers: boolean = false;
export const canStopWorkers: boolean = false;

export const getCoreCount = (): number => 1;

function rejectWorkers(): never {
  throw new Error('lanepack has worker threads only in Node');
}

export { rejectWorkers as loadWorkerSupport, rejectWorkers as serveRequests, rejectWorkers as startWorker };
