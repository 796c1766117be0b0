// A worker that toggles bits in the last array that it received, until the process exits.
import { receiveMessageOnPort, workerData } from 'node:worker_threads';

const { port, passes } = workerData;

for (let job; ; Atomics.add(passes, 0, 1)) {
  job = receiveMessageOnPort(port)?.message ?? job;
  for (let round = 0; job && round < 200; round++)
    for (const byteOffset of job.byteOffsets) job.array[byteOffset] ^= job.mask;
}
