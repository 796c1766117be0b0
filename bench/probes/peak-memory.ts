// Prints the bytes that one call adds to the peak RSS beyond its output. The peak is monotonic, so each call
// needs a process.
// Arguments: `compress u32|i64 FILE`, which writes its output to FILE, or `decompress u32|i64 FILE`.
import { readFileSync, writeFileSync } from 'node:fs';
import { compress, decompress } from 'lanepack';
import { asBuffer } from '../cache.ts';
import type { NumericArray } from '../data/columns.ts';
import { generateIntegers, type IntegerType } from '../data/synthetic.ts';
import { KiB, MiB } from '../harness/metrics.ts';

function printExtraPeak<Input>(input: Input, call: (input: Input) => ArrayBufferView): Buffer {
  const initialRss = process.memoryUsage.rss();
  const output = call(input);
  console.log(process.resourceUsage().maxRSS * KiB - initialRss - output.byteLength);
  return asBuffer(output);
}

const [operation, integerType, file] = process.argv.slice(2);
if (operation === 'compress')
  writeFileSync(file, printExtraPeak(generateIntegers(integerType as IntegerType, 128 * MiB), compress));
else printExtraPeak(readFileSync(file), (bytes) => decompress(bytes) as NumericArray);
