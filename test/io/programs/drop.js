// Drops writers, files and iterators without closing them. The process must survive, and release their resources.
import { deepStrictEqual } from 'node:assert/strict';
import { randomFillSync } from 'node:crypto';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { compress } from 'lanepack';
import { createWriter, openFile, readBatches } from 'lanepack/io';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

const directory = process.argv[2];
const path = join(directory, 'data.lpk');
const values = randomFillSync(new Uint32Array(4 << 20));
writeFileSync(path, compress(values));

const listResources = () => ({
  files: readdirSync(directory),
  descriptors: existsSync('/proc/self/fd') ? readdirSync('/proc/self/fd').length : 0,
});

async function dropEverything() {
  createWriter(join(directory, 'unused.lpk'));
  createWriter(new PassThrough());
  await createWriter(join(directory, 'written.lpk')).write(values);
  createWriter(path).rowStream().write({ id: 1 });
  await openFile(path);
  await (await openFile(path)).batches().next();
  await readBatches(path).next();
}

/** An iterator keeps its file open, although nothing else refers to the file. */
async function countRowsWhileCollecting() {
  let rowCount = 0;
  for await (const batch of (await openFile(path)).batches()) {
    if (rowCount % (1 << 20) === 0) collectGarbage();
    await sleep(0);
    rowCount += batch.length;
  }
  return rowCount;
}

await (await openFile(path)).close();
const expected = listResources();
await dropEverything();
deepStrictEqual(await countRowsWhileCollecting(), values.length);

for (let attempt = 0; attempt < 200; attempt++) {
  collectGarbage();
  await sleep(10);
  if (JSON.stringify(listResources()) === JSON.stringify(expected)) break;
}
deepStrictEqual(listResources(), expected);
