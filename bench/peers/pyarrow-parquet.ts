import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory } from '../harness/temp-directory.ts';
import { createPythonTask } from './process.ts';

/** Returns the Parquet file that pyarrow writes for the same table, with its default options and `codec`. */
export async function rewriteWithPyarrow(bytes: Uint8Array, codec: string): Promise<Uint8Array<ArrayBuffer>> {
  using directory = createTempDirectory();
  const [inputPath, outputPath] = ['input', 'output'].map((name) => join(directory.path, name));
  writeFileSync(inputPath, bytes);
  await createPythonTask('parquet_copy', inputPath, outputPath, codec);
  return new Uint8Array(readFileSync(outputPath));
}
