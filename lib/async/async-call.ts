import { formatValue } from '#platform';
import { addAbortListener } from './on-abort.ts';
import type { Cancellation } from './steps.ts';

/** In rows. */
export interface Progress {
  readonly done: number;
  readonly total: number;
}

export interface AsyncOptions {
  /** The call rejects with the signal's reason, and then no thread writes to `into` any more. */
  signal?: AbortSignal;
  /** The most threads that serve this call at once, besides the calling one. There is at most one for each core. */
  threads?: number;
  /** `done` only rises, and equals `total` in the last call. If it throws, the call rejects. */
  onProgress?: (progress: Progress) => void;
}

export const ASYNC_OPTION_NAMES = ['signal', 'threads', 'onProgress'] as const;

function checkOptions({ signal, threads, onProgress }: AsyncOptions): void {
  if (signal !== undefined && typeof signal?.aborted !== 'boolean')
    throw new TypeError(`signal must be an AbortSignal, not ${formatValue(signal)}`);
  if (onProgress !== undefined && typeof onProgress !== 'function')
    throw new TypeError(`onProgress must be a function, not ${formatValue(onProgress)}`);
  if (threads === undefined || threads === Infinity || (Number.isInteger(threads) && threads >= 1)) return;
  const ErrorClass = typeof threads === 'number' ? RangeError : TypeError;
  throw new ErrorClass(`threads must be a whole number from 1 up, not ${formatValue(threads)}`);
}

/** The cancellation, progress reporting and thread limit of one async call. */
export class AsyncCall implements Cancellation {
  readonly maxThreads: number;
  private readonly options: AsyncOptions;
  private readonly watchedArrays: { readonly array: ArrayLike<unknown>; readonly length: number }[] = [];
  private reportedRows = -1;

  constructor({ signal, threads, onProgress }: AsyncOptions) {
    this.options = { signal, threads, onProgress };
    checkOptions(this.options);
    this.maxThreads = threads ?? Infinity;
    this.checkCanContinue();
  }

  /** From now on, the call fails if one of these arrays is detached or resized. */
  watchLengths(...arrays: (ArrayLike<unknown> | undefined)[]): void {
    for (const array of arrays) if (array) this.watchedArrays.push({ array, length: array.length });
  }

  raceAbort<T>(promise: Promise<T>): Promise<T> {
    const { signal } = this.options;
    if (!signal) return promise;
    return new Promise((resolve, reject) => {
      const removeListener = addAbortListener(signal, () => reject(signal.reason));
      promise.then(resolve, reject).finally(removeListener);
    });
  }

  reportProgress(done: number, total: number): void {
    if (done <= this.reportedRows) return;
    this.reportedRows = done;
    const { onProgress } = this.options;
    onProgress?.({ done, total });
  }

  checkCanContinue(): void {
    const { signal } = this.options;
    if (signal?.aborted) throw signal.reason;
    if (this.watchedArrays.some(({ array, length }) => array.length !== length))
      throw new TypeError('An array was transferred or resized before the call that was using it had settled');
  }
}
