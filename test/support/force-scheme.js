import { open } from 'lanepack';
import { createJob } from '../../lib/column/compression-job.ts';
import { getForcingCompressor } from '../../lib/schemes/forced.ts';
import { encodePages } from '../../lib/schemes/pages.ts';
import { writeFile } from '../../lib/serde/write.ts';

/** A column whose root array has pages, which do not align with blocks. */
export function forcePages(values, options = {}, pageLength = 1500) {
  const compressor = getForcingCompressor((input) =>
    encodePages(input, input.compressor.selectScheme(input), pageLength),
  );
  return open(writeFile({ ...createJob(values, options), compressor }));
}

/** A column whose root array comes from `scheme`, even where that is larger, if the scheme can encode the values. */
export function forceScheme({ version }, values, options = {}) {
  const kind = values.constructor.name.startsWith('Float') ? 'floats' : 'integers';
  const isAccepted = version.accepts === 'numbers' || version.accepts === kind;
  const compressor = getForcingCompressor(
    (input) =>
      (isAccepted && version.estimate(input, Infinity)?.encode()) || input.compressor.selectScheme(input).encode(),
  );
  return open(writeFile({ ...createJob(values, options), compressor }));
}
