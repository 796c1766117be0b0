import { compress, decompress } from 'lanepack';
import { runProbe } from './probe.js';

/** workerd has no timers, I/O or random values here. The size makes the library cache memory, which starts a timer. */
const globalLength = decompress(compress(Array.from({ length: 70_000 }, (_, i) => `${i} `.repeat(30)))).length;

export default {
  async fetch(request) {
    const hasSamples = request.url.endsWith('?samples');
    return Response.json({ globalLength, ...(await runProbe('http://files', hasSamples)) });
  },
};
