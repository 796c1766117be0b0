import { fs, getCorePath } from './core-script.ts';

declare const LANEPACK_VERSION: string;

const createNotInstalledError = (problem: string): Error =>
  new Error(
    `lanepack needs its installed package, but ${problem}. If this program is bundled, enable the export condition ` +
      '`module` (esbuild: --conditions=module), or mark lanepack as external and install it where the bundle runs.',
  );

export const isThisBuild = (packageRoot: string): boolean => fs.existsSync(getCorePath(packageRoot));

/** Inside a user's bundle, the package is the copy that is installed with it. The result has a trailing separator. */
export function findInstalledPackage(): string {
  const { createRequire } = process.getBuiltinModule('node:module');
  // A CommonJS bundle has no import.meta, and webpack replaces it with the path of the sources.
  const origins = [import.meta.url ?? __filename, process.argv[1]];
  for (const origin of origins) {
    let manifestPath: string;
    try {
      manifestPath = createRequire(origin).resolve('lanepack/package.json');
    } catch {
      continue;
    }
    const packageRoot = manifestPath.slice(0, -'package.json'.length);
    if (isThisBuild(packageRoot)) return packageRoot;
    const { version } = JSON.parse(fs.readFileSync(manifestPath, 'utf8'));
    throw createNotInstalledError(`this code is a build of ${LANEPACK_VERSION}, and ${packageRoot} holds ${version}`);
  }
  throw createNotInstalledError(`there is none to be found from ${origins.join(' or ')}`);
}
