// Appends consecutive ids to the file in argv, and prints the row count after each flush.
import { writeSync } from 'node:fs';
import { createWriter, openFile } from 'lanepack/io';

const path = process.argv[2];
const writer = createWriter(path, { append: true, rowGroupSize: 16 });
await writer.flush();
let { length: rowCount } = await openFile(path);
for (;;) {
  await writer.write(Array.from({ length: 1 + (rowCount % 23) }, () => ({ id: rowCount++ })));
  await writer.flush();
  writeSync(1, `${rowCount}\n`);
}
