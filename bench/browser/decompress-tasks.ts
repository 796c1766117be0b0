/** The same two tasks for a page and for Node. */
import { decompress, type TypedArray } from 'lanepack';
import { createTask } from '../harness/task.ts';

/** The tasks are `name`, which decodes to a new array, and `name into`. `verify` asserts the values of either. */
export function createDecompressTasks(name: string, file: Uint8Array, verify: (values: TypedArray) => void) {
  const into = decompress(file) as TypedArray;
  new Uint8Array(into.buffer).fill(0);
  return {
    [name]: createTask(() => decompress(file) as TypedArray, verify),
    [`${name} into`]: createTask(
      () => decompress(file, { into }),
      () => verify(into),
    ),
  };
}
