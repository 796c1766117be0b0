import { execFileSync } from 'node:child_process';

/** The minimum of Node's own Linux binaries. */
const OLDEST_GLIBC = '2.28';

const isTooNew = (version: string): boolean =>
  !/^GLIBC_[\d.]+$/.test(version) || version.localeCompare(`GLIBC_${OLDEST_GLIBC}`, 'en', { numeric: true }) > 0;

/** Runs readelf, and returns a function that lists the first group of each match in its output. */
function readElf(path: string, flags: string[]): (pattern: RegExp) => string[] {
  const listing = execFileSync('readelf', ['--wide', ...flags, path], {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C' },
    maxBuffer: Infinity,
  });
  return (pattern) => Array.from(listing.matchAll(pattern), (match) => match[1]);
}

/** Throws if a Linux binary needs anything that glibc 2.28 lacks or Electron rejects, or runs code when it loads. */
export function checkElf(path: string): void {
  const findAll = readElf(path, ['--dynamic', '--dyn-syms', '--version-info']);
  const versions = findAll(/Name: (\S+) +Flags/g);
  const exportedSymbols = findAll(/(?:GLOBAL|WEAK) +DEFAULT +\d+ (\S+)/g);
  const violations = [
    ...findAll(/\(NEEDED\).*\[(.*)\]/g).flatMap((name) => (/^(libc\.so|ld-linux)/.test(name) ? [] : `needs ${name}`)),
    ...versions.filter(isTooNew).map((version) => `needs symbols of ${version}`),
    ...findAll(/UND (\w*_external\w*)/g).map((name) => `calls ${name}`),
    ...exportedSymbols.filter((name) => !/^(napi|node_api)_/.test(name)).map((name) => `exports ${name}`),
    // The one allowed initializer is the C runtime's. Another could run wide instructions before the CPU is detected.
    ...findAll(/\(INIT_ARRAYSZ\) +(\d+)/g).flatMap((bytes) => (bytes === '8' ? [] : 'has static initializers')),
  ];
  if (versions.length === 0) violations.push('has no readable symbol versions');
  if (violations.length > 0) throw new Error(`${path} ${violations.join(', ')}`);
  console.log(`${path} needs only the C library: ${versions.join(', ')}`);
}

/**
 * Throws if the object file of an instruction set defines a weak function. The linker keeps one definition of each, so
 * baseline code could end up calling a copy with wide instructions.
 */
export function checkKernelObject(path: string): void {
  const weakFunctions = readElf(path, ['--syms'])(/FUNC +WEAK +\w+ +\d+ (\S+)/g);
  if (weakFunctions.length > 0) throw new Error(`${path} defines weak functions: ${weakFunctions.join(', ')}`);
}
