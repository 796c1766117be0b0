// The fault of one huge page takes up to 4 ms where the system must first compact memory or get it from a hypervisor. So
// the runtime's thread pool takes the faults of large buffers before a step writes to them.
import { startIdleTimer } from '#platform';
import { HUGE_PAGES_FROM_BYTES } from '../addon/allocate.ts';
import { memoryKernels, type TypedArray } from '../addon/memory-kernels.ts';
import type { Span } from '../addon/span.ts';
import type { AsyncSteps } from './steps.ts';

const HUGE_PAGE_BYTES = 2 << 20;
/** Longer than a request takes, unless the pool is busy with other work. */
const TIMEOUT_MS = 30;

/** While a request is past its timeout, the calling thread takes the faults itself. */
let overdueCount = 0;

async function limitWait(populated: Promise<void>, resume: () => void): Promise<void> {
  let isOverdue = false;
  const timer = startIdleTimer(() => {
    isOverdue = true;
    overdueCount++;
    resume();
  }, TIMEOUT_MS);
  await populated;
  timer.close();
  if (isOverdue) overdueCount--;
  resume();
}

/** Populates a new array from its start, one window ahead of the steps that fill it. */
export class PagePopulator {
  readonly array: TypedArray;
  private readonly windowBytes: number;
  /** The bytes before this are populated. */
  readyEnd = 0;
  private nextWindow: Promise<void> | undefined = undefined;

  constructor(array: TypedArray, windowBytes = HUGE_PAGE_BYTES) {
    this.array = array;
    this.windowBytes = windowBytes;
    if (array.byteLength < HUGE_PAGES_FROM_BYTES) this.readyEnd = Infinity;
    else this.requestWindow();
  }

  /** Waits until `readyEnd` is at least `endOffset`. */
  *waitForPages(endOffset: number): AsyncSteps {
    while (this.readyEnd < Math.min(endOffset, this.array.byteLength)) {
      yield this.nextWindow;
      this.readyEnd += this.windowBytes;
      this.requestWindow();
    }
  }

  private requestWindow(): void {
    const { array, readyEnd } = this;
    const byteLength = Math.min(this.windowBytes, array.byteLength - readyEnd);
    const canRequest = byteLength > 0 && overdueCount === 0;
    const populated = canRequest ? memoryKernels.populatePagesAsync(byteLength, array, readyEnd) : undefined;
    this.nextWindow = populated && new Promise((resolve) => limitWait(populated, resolve));
  }
}

/** Follows writes that fill one array after another. */
export class OutputPopulator {
  private current: PagePopulator | undefined = undefined;

  /** Call it before a write to `target`. */
  *waitForPages({ array, byteOffset, byteLength }: Span): AsyncSteps {
    if (this.current?.array !== array) this.current = new PagePopulator(array);
    yield* this.current.waitForPages(byteOffset + byteLength);
    yield;
  }
}

/** Runs `writes`, which yields each span before it writes to it. */
export function* populateBeforeWrites<T>(writes: Generator<Span, T>, populator = new OutputPopulator()): AsyncSteps<T> {
  for (;;) {
    const { done, value } = writes.next();
    if (done) return value;
    yield* populator.waitForPages(value);
  }
}
