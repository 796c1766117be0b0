// The files in test/format/version-N are frozen: every release must read them, so never regenerate them. A manifest has
// the digest of each file's input values, and the source of those that were converted from CSV or Arrow.
import { readFileSync } from 'node:fs';

export const FORMAT_VERSIONS = [1, 2];

export const getFrozenDirectory = (version) => `test/format/version-${version}`;

export function readFrozenFiles(version) {
  const directory = getFrozenDirectory(version);
  return Object.entries(JSON.parse(readFileSync(`${directory}/manifest.json`, 'utf8'))).map(([name, properties]) => {
    const path = `${directory}/${name}`;
    return { name, path, bytes: readFileSync(path), ...properties };
  });
}
