// Runs one suite on one ISA. The addon selects its kernels at load time, so each pair needs a separate process.
import { cpus } from 'node:os';
import { join } from 'node:path';
import { isa } from 'lanepack';
import { CACHE_DIRECTORY, writeFileAtomically } from '../cache.ts';
import { stopPeerProcesses } from '../peers/process.ts';
import { Bench, type Suite } from './bench.ts';
import { formatTable } from './table.ts';
import { CHECKS_ONLY } from './timing.ts';

const [name, mode, filter, dataDirectory] = process.argv.slice(2);
const bench = new Bench(mode === 'peers', new RegExp(filter, 'i'), dataDirectory);
const suite: Suite = (await import(`../suites/${name}.ts`)).default;

console.log(`== ${name} on ${isa()} ==\n`);
await suite(bench).finally(stopPeerProcesses);
const { levels, tables, targets, failures } = bench;
const printedTables = CHECKS_ONLY ? {} : { ...tables, ...(Object.keys(targets).length > 0 && { Targets: targets }) };
for (const [title, table] of Object.entries(printedTables)) console.log(formatTable(title, table));

if (failures.length > 0) {
  console.error(`Failed: ${failures.join('; ')}`);
  process.exitCode = 1;
} else if (bench.skipReason) {
  console.log(`Skipped ${name}: ${bench.skipReason}\n`);
} else if (Object.keys(tables).length === 0) {
  console.error(`No case of ${name} matches "${filter}"`);
  process.exitCode = 1;
} else if (!CHECKS_ONLY) {
  // A filtered run does not overwrite the results of a full run.
  const file = `results/${name}.${isa()}.${mode}${filter && '.filtered'}.json`;
  const machine = { cpu: cpus()[0]?.model, node: process.version, isa: isa() };
  writeFileAtomically(
    join(CACHE_DIRECTORY, file),
    JSON.stringify({ date: new Date(), ...machine, levels, tables, targets }, null, 2),
  );
}
