// npm run build:wasm: builds prebuilds/lanepack.wasm, unless it is up to date. It needs the Debian packages that
// .ci/wasm-toolchain installs.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { isOutdated } from './is-outdated.ts';

const OUTPUT_PATH = 'prebuilds/lanepack.wasm';
const SOURCES = ['native/**', 'scripts/build-wasm.ts'];

/** Only headers and a few functions such as memcmp come from WASI's libraries. The module makes no system call. */
const INCLUDE_DIRECTORY = '/usr/include/wasm32-wasi';
const LIBRARIES = [
  '/usr/lib/wasm32-wasi/libc.a',
  '/usr/lib/llvm-22/lib/clang/22/lib/wasi/libclang_rt.builtins-wasm32.a',
];

const COMPILER_FLAGS = [
  ...JSON.parse(readFileSync('native/build.json', 'utf8')).variables.common_flags,
  ...['--target=wasm32-wasip1', '-msimd128', '-std=gnu++23', '-fno-exceptions', '-fno-rtti', '-Os'],
  // Loop strength reduction and automatic vectorization make the module 8% larger, and compress and decompress no faster.
  ...['-mllvm', '-disable-lsr', '-fno-vectorize', '-fno-slp-vectorize'],
  ...['-Wall', '-Wextra', '-Wno-unused-parameter', '-Werror'],
  ...['-Inative', '-isystem', `${INCLUDE_DIRECTORY}/c++/v1`, '-isystem', INCLUDE_DIRECTORY],
];

/** The stack comes first, so that overflowing it traps. lib/platform/wasm/instance.ts uses the exports. */
const LINKER_FLAGS = [
  ...['-nostdlib', '--no-wasm-opt', '-Wl,--no-entry,--import-memory,--strip-all,--compress-relocations'],
  `-Wl,--stack-first,-z,stack-size=${1 << 20},--export=__heap_base,--export=__stack_pointer,--export=__wasm_call_ctors`,
];

function buildModule(): void {
  const missing = [`${INCLUDE_DIRECTORY}/c++/v1`, ...LIBRARIES].filter((path) => !existsSync(path));
  if (missing.length > 0)
    throw new Error(`The WebAssembly toolchain lacks ${missing.join(', ')}. Run \`bash .ci/wasm-toolchain\`.`);
  mkdirSync('prebuilds', { recursive: true });
  // Another job may be reading the module.
  const temporaryPath = `${OUTPUT_PATH}.${process.pid}`;
  const inputs = ['native/binding/wasm_module.cc', ...LIBRARIES];
  execFileSync('clang++-22', [...COMPILER_FLAGS, ...LINKER_FLAGS, ...inputs, '-o', temporaryPath], {
    stdio: 'inherit',
  });
  renameSync(temporaryPath, OUTPUT_PATH);
}

if (isOutdated(OUTPUT_PATH, SOURCES)) buildModule();
