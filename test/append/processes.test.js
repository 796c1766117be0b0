import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { compress } from 'lanepack';
import { createWriter, openFile, readBatches } from 'lanepack/io';
import { describe, expect, onTestFinished, test } from 'vitest';
import { collectRows } from '../io/support.js';
import { createRandom } from '../support/numbers.js';
import { appendBatches, createPath, expectRows, readRows } from './support.js';

const onUnix = test.skipIf(process.platform === 'win32');
const BUSY = { code: 'EBUSY' };

const expectConsecutiveIds = (rows) => expect(rows.every(({ id }, i) => id === i)).toBe(true);

test('a writer that is killed at random times loses no flush, and leaves no lock', async () => {
  const random = createRandom(1);
  const path = createPath(compress([{ id: 0 }]));
  for (let run = 0; run < 6; run++) {
    const program = join(import.meta.dirname, 'programs/append-forever.js');
    const child = spawn(process.execPath, [program, path], { stdio: ['ignore', 'pipe', 'inherit'] });
    onTestFinished(() => child.kill('SIGKILL'));
    let output = '';
    child.stdout.on('data', (chunk) => (output += chunk));
    const getFlushedCount = () => Number(output.trim().split('\n').at(-1));
    await once(child.stdout, 'data');

    await expect(appendBatches(path, [[]])).rejects.toMatchObject(BUSY);
    const flushedCount = getFlushedCount();
    await using file = await openFile(path);
    expect(file.length).toBeGreaterThanOrEqual(flushedCount);
    expectConsecutiveIds(await collectRows(readBatches(fs.createReadStream(path))));

    await sleep(random() * 40);
    child.kill('SIGKILL');
    await once(child, 'close');
    const rows = readRows(path);
    expect(rows.length).toBeGreaterThanOrEqual(getFlushedCount());
    expectConsecutiveIds(rows);
  }
});

describe('the lock', () => {
  onUnix('refuses a second appender by any path, until the first is closed', async () => {
    const path = createPath();
    const [first, second] = [createWriter(path, { append: true }), createWriter(path, { append: true })];
    await expect(second.write([0])).rejects.toMatchObject(BUSY);
    await expect(second.close()).rejects.toMatchObject(BUSY);
    fs.symlinkSync(path, `${path}.symbolic`);
    fs.linkSync(path, `${path}.hard`);
    for (const alias of [`${path}.symbolic`, `${path}.hard`])
      await expect(appendBatches(alias, [[0]])).rejects.toMatchObject(BUSY);
    await first.write([1]);
    await first.close();
    await appendBatches(`${path}.symbolic`, [[2]]);
    await expectRows(path, [1, 2]);
  });

  onUnix('refuses a writer that would replace the file', async () => {
    const path = createPath();
    const replacer = createWriter(path);
    await replacer.write([0]);
    await using appender = createWriter(path, { append: true });
    await appender.write([1]);
    await expect(replacer.close()).rejects.toMatchObject(BUSY);
    await appender.flush();
    await expectRows(path, [1]);
  });
});

onUnix('a flush succeeds after the file is renamed, and rejects after it is deleted', async () => {
  const path = createPath();
  const writer = createWriter(path, { append: true });
  await writer.write([1]);
  fs.renameSync(path, `${path}.1`);
  await writer.flush();
  await expectRows(`${path}.1`, [1]);
  fs.rmSync(`${path}.1`);
  await writer.write([2]);
  await expect(writer.flush()).rejects.toThrow('deleted or replaced');
  await writer.abort();
});
