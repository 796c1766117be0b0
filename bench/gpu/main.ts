// npm run bench:gpu -- [case pattern]
import { cpus } from 'node:os';
import { isa } from 'lanepack';
import { Bench } from '../harness/bench.ts';
import { formatTable } from '../harness/table.ts';
import { openDevice } from './device.ts';
import runGpuSuite from './suite.ts';

const device = await openDevice();
const { device: model, description, isFallbackAdapter } = device.adapterInfo;
device.destroy();
console.log(`== ${model} (${description}) compared with ${cpus()[0]?.model} on ${isa()} ==\n`);

const bench = new Bench(true, new RegExp(process.argv.slice(2).join(' '), 'i'));
await runGpuSuite(bench);
const tables = Object.entries({ ...bench.tables, Targets: bench.targets });
if (isFallbackAdapter) console.log('This is a software adapter: results were verified, and timings are omitted.');
else for (const [title, table] of tables) console.log(formatTable(title, table));

// Dawn keeps the event loop alive.
process.exit(bench.failures.length > 0 || Object.keys(bench.tables).length === 0 ? 1 : 0);
