import { packageRoot } from './package.ts';

/** A build from source takes precedence. The glibc prebuild runs on Alpine too, unless that has its own. */
function findAddon(): string {
  const { existsSync } = process.getBuiltinModule('node:fs');
  const root = process.env.LANEPACK_PREBUILD ?? packageRoot;
  const built = `${root}/build/Release/lanepack.node`;
  if (existsSync(built)) return built;
  const prebuilt = `${root}/prebuilds/${process.platform}-${process.arch}/lanepack`;
  const path = [`${prebuilt}.musl.node`, `${prebuilt}.node`]
    .slice(existsSync('/etc/alpine-release') ? 0 : 1)
    .find(existsSync);
  if (path) return path;
  throw new Error(`neither ${built} nor ${prebuilt}.node exists`);
}

type Operations = Record<string, (...args: unknown[]) => unknown>;

const toUint16Array = (value: unknown): unknown =>
  ArrayBuffer.isView(value) && (value as Float16Array)[Symbol.toStringTag] === 'Float16Array'
    ? new Uint16Array(value.buffer, value.byteOffset, value.byteLength / 2)
    : value;

/** The Node-API of Bun 1.3 rejects a Float16Array, and that of Deno 2.8 aborts on one. Kernels need only its bytes. */
function convertFloat16Arguments(operations: Operations): void {
  for (const [name, operation] of Object.entries(operations))
    operations[name] = (...args) => operation(...args.map(toUint16Array));
}

/** The operations of each instruction set that this CPU can run, by its name, fastest first. */
export type Addon = Record<string, object>;

function openAddon(): Addon | Error {
  if ((process.env.LANEPACK_PREBUILD ?? packageRoot) === undefined)
    return new Error(
      'lanepack is bundled, and its native addon is in the installed package. To use that, install the same version ' +
        'of lanepack where the bundle runs',
    );
  try {
    const addon = { exports: {} };
    process.dlopen(addon, process.getBuiltinModule('node:path').toNamespacedPath(findAddon()));
    if (process.versions.bun || process.versions.deno)
      Object.values<Operations>(addon.exports).forEach(convertFloat16Arguments);
    return addon.exports;
  } catch (cause) {
    return new Error(
      `lanepack has no native addon that loads on ${process.platform}-${process.arch}. To build one, install a C++ ` +
        'toolchain and Python 3, and run `npm approve-scripts lanepack && npm rebuild lanepack` (with pnpm, ' +
        `\`pnpm approve-builds\`). The cause: ${(cause as Error).message.trim()}`,
      { cause },
    );
  }
}

let loadedAddon: Addon | Error | undefined;

/** Returns the error that explains why there is none. */
export function loadAddon(): Addon | Error {
  loadedAddon ??= openAddon();
  return loadedAddon;
}

/** Never waits. The lock lasts until the file descriptor is closed. */
export function tryLockFile(descriptor: number, isExclusive: boolean): 'acquired' | 'heldByAnother' | 'unsupported' {
  const addon = loadAddon();
  if (addon instanceof Error) return 'unsupported';
  const tryLock = addon.tryLockFile as (descriptor: number, isExclusive: number) => number;
  return (['acquired', 'heldByAnother', 'unsupported'] as const)[tryLock(descriptor, +isExclusive)];
}
