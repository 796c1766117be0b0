/** lanepack's tasks. This module runs in a page. */
import { tableFromIPC } from '@uwdata/flechette';
import { decompress, open } from 'lanepack';
import { toArrow } from 'lanepack/arrow';
import { createTask } from '../harness/task.ts';
import { expectBytes, expectCount, expectJson } from './assertions.ts';
import { decodeColumns, serializeColumns } from './columns.ts';
import { createDecompressTasks } from './decompress-tasks.ts';

/** The cost of new memory for a result, which no decoder that returns one can avoid. */
const createCopyTask = (bytes: Uint8Array) => createTask(() => bytes.slice(), expectBytes(bytes));

export function createNumberTasks(file: Uint8Array, expected: Uint8Array) {
  return {
    ...createDecompressTasks('lanepack', file, expectBytes(expected)),
    'copy of the result': createCopyTask(expected),
  };
}

export const createRowTasks = (file: Uint8Array, expectedJson: Uint8Array) => ({
  lanepack: createTask(() => decompress(file), expectJson(expectedJson)),
});

function canGenerateCode(): boolean {
  try {
    return new Function('return true')();
  } catch {
    return false;
  }
}

export const createCspRowTasks = (file: Uint8Array, expectedJson: Uint8Array) => ({
  'lanepack, CSP': createTask(
    () => decompress(file),
    (rows) => {
      if (canGenerateCode()) throw new Error('The page allows new Function, expected a policy without unsafe-eval');
      expectJson(expectedJson)(rows);
    },
  ),
});

export const createTableTasks = (file: Uint8Array, expectedColumns: Uint8Array, expectedArrow: Uint8Array) => ({
  lanepack: createTask(
    () => decodeColumns(file),
    (columns) => expectBytes(expectedColumns)(new TextEncoder().encode(serializeColumns(columns))),
  ),
  'lanepack to Arrow': createTask(
    () => {
      const ipc = toArrow(open(file));
      return { ipc, table: tableFromIPC(ipc) };
    },
    ({ ipc, table }) => {
      expectBytes(expectedArrow)(ipc);
      expectCount('rows', table.numRows, open(file).length);
    },
  ),
  'copy of the Arrow bytes': createCopyTask(expectedArrow),
});
