// Writes 4 MiB of random bytes to `path`, and then ends as `exitMode` specifies.
import { randomFillSync } from 'node:crypto';
import { createWriter } from 'lanepack/io';

const [path, exitMode] = process.argv.slice(2);
const writer = createWriter(path);
try {
  await writer.write(randomFillSync(new Uint32Array(1 << 20)));
  if (exitMode === 'kill') process.kill(process.pid, 'SIGKILL');
  if (exitMode === 'exit') process.exit(0);
  if (exitMode === 'close') await writer.close();
} catch (error) {
  console.log(error.code);
}
