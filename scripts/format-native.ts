// Formats the C++ sources, or with --check fails if any needs it.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

const sources = readdirSync('native', { recursive: true, encoding: 'utf8' })
  .filter((name) => /\.(h|cc)$/.test(name))
  .map((name) => `native/${name}`)
  .concat('test/threads/addon.cc');
const flags = process.argv.includes('--check') ? ['--dry-run', '--Werror'] : ['-i'];

process.exit(spawnSync('clang-format', [...flags, ...sources], { stdio: 'inherit' }).status ?? 1);
