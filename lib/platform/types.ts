// The interfaces that the rest of the library and each backend share.

/** The kernels of one instruction set. */
export interface Kernels {
  /** Each family declares its part in lib/addon. */
  readonly operations: object;
  /** Unzeroed memory that is never freed, and that kernels use without a copy. It may be only a part of its buffer. */
  allocateKernelMemory(byteLength: number): Uint8Array<ArrayBuffer>;
}

/** Where a writer's bytes go. Calls do not overlap, except that `abort` may come at any time. */
export interface Destination {
  /** The writer buffers bytes until it has this many. */
  readonly chunkBytes: number;
  /** Borrows `bytes` until it settles. */
  write(bytes: Uint8Array): Promise<void>;
  /** `checkReplaced` may throw to keep a file that would be replaced. No appender can change that file afterwards. */
  commit(checkReplaced?: () => Promise<void>): Promise<void>;
  /** Never rejects. */
  abort(cause: unknown): Promise<void>;
}

// biome-ignore-start lint/suspicious/noTsIgnore: these are errors only in a project for browsers, which uses neither
/** @ts-ignore */
type NodeOutputStream = NodeJS.WritableStream;
/** @ts-ignore */
type NodeWritable = import('node:stream').Writable;
// biome-ignore-end lint/suspicious/noTsIgnore: as above

/** Selected by whether the user's project has the types of Node. */
type Streams = typeof globalThis extends { process: { getBuiltinModule: unknown } }
  ? { output: NodeOutputStream; objects: NodeWritable }
  : { output: never; objects: WritableStream };

export type OutputStream = Streams['output'] | WritableStream<Uint8Array>;

/** The writable end of an object-mode pipeline. */
export type ObjectWritable = Streams['objects'];

export interface ChunkConsumer {
  /** Called synchronously for each chunk, even under back-pressure. A returned promise applies back-pressure. */
  write(chunk: unknown): Promise<void> | undefined;
  close(): Promise<void>;
  abort(): Promise<void>;
}

/** What a worker sends for each request, in order. */
export type WorkerReply<Result> = { readonly result: Result } | { readonly errorMessage: string };

export interface WorkerListener<Result> {
  onReady(): void;
  onReply(reply: WorkerReply<Result>): void;
  /** The thread has stopped, or could not be started. */
  onExit(cause: unknown): void;
}

/** A thread that runs `lib/worker.ts`. */
export interface WorkerThread<Request> {
  /** The request waits until the thread is ready for it. */
  post(request: Request): void;
  /** Delivers the replies that have arrived, without waiting for a turn of the event loop. */
  pollReplies(): void;
  /** Whether the thread keeps the process alive. At first it does not. */
  setReferenced(isReferenced: boolean): void;
  terminate(): void;
}
