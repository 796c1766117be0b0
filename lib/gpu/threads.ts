import { getCoreCount } from '#platform';

/** The bytes that amortize waking another thread. */
const BYTES_PER_THREAD = 256 << 10;
/** The calling thread, and the default size of Node's thread pool. */
const MAX_THREADS = 5;

let coreCount: number | undefined;

/** The threads that checksum or copy `byteLength` bytes, the calling one included. One core cannot saturate PCIe. */
export function getThreadCount(byteLength: number): number {
  const usefulCount = Math.floor(byteLength / BYTES_PER_THREAD);
  if (usefulCount < 2) return 1;
  coreCount ??= getCoreCount();
  return Math.min(usefulCount, MAX_THREADS, coreCount);
}
