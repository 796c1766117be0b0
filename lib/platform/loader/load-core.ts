import { fs, getCodeCachePath, getCorePath, vm } from './core-script.ts';
import { findInstalledPackage, isThisBuild } from './find-package.ts';

type Core = (packageRoot: string) => Record<string, unknown>;

function compileCore(path: string): Core {
  const source = fs.readFileSync(path, 'utf8');
  // A test runner may load modules in a context of its own, whose Array, Date and Error the results must use.
  // biome-ignore lint/security/noGlobalEval: the source is a file of this package
  if (Object.getPrototypeOf(fs) !== Object.prototype) return globalThis.eval(source);
  const cachePath = getCodeCachePath(path);
  const cachedData = fs.existsSync(cachePath) ? fs.readFileSync(cachePath) : undefined;
  return new vm.Script(source, { filename: path, cachedData }).runInThisContext();
}

const enclosingRoot = import.meta.dirname?.slice(0, -'dist'.length);
const packageRoot = enclosingRoot && isThisBuild(enclosingRoot) ? enclosingRoot : findInstalledPackage();

/** What the core exports to the entry points. */
export const core = compileCore(getCorePath(packageRoot))(packageRoot);
