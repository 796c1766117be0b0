/** Enough for the CPU to work on one buffer while the others are in transfer or waiting for the event loop. */
const MAX_BUFFERS = 4;

/** Mappable buffers, kept for reuse: drivers take far longer to allocate one than to fill it. */
export class BufferPool {
  private readonly idleBuffers: GPUBuffer[] = [];
  private readonly waiters: (() => void)[] = [];
  private acquiredCount = 0;
  private readonly createBuffer: () => Promise<GPUBuffer>;

  constructor(createBuffer: () => Promise<GPUBuffer>) {
    this.createBuffer = createBuffer;
  }

  /** Acquires a buffer for the duration of `task`. If `task` rejects, the buffer is destroyed. */
  async withBuffer(task: (buffer: GPUBuffer) => Promise<void>): Promise<void> {
    if (this.acquiredCount < MAX_BUFFERS) this.acquiredCount++;
    else await new Promise<void>((resolve) => this.waiters.push(resolve));
    let buffer: GPUBuffer | undefined;
    try {
      buffer = this.idleBuffers.pop() ?? (await this.createBuffer());
      await task(buffer);
      this.idleBuffers.push(buffer);
    } catch (error) {
      buffer?.destroy();
      throw error;
    } finally {
      const resumeWaiter = this.waiters.shift();
      if (resumeWaiter) resumeWaiter();
      else this.acquiredCount--;
    }
  }
}
