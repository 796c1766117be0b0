// Writes the files that the probe reads, and prints its result on the native addon.
import { writeFileSync } from 'node:fs';
import { open } from 'lanepack';
import { toArrow } from 'lanepack/arrow';
import { toParquet } from 'lanepack/parquet';
import { compressTable, runProbe } from './probe.js';

const bytes = compressTable();
writeFileSync('table.lpk', bytes);
writeFileSync('zstd.arrow', toArrow(open(bytes), { compression: 'zstd' }));
for (const compression of ['gzip', 'zstd', 'brotli'])
  writeFileSync(`${compression}.parquet`, await toParquet(open(bytes), { compression }));

console.log(JSON.stringify(await runProbe(process.argv[2], true)));
