// npm run prebuild -- [arch...]: builds prebuilds/PLATFORM-ARCH/, unless it is up to date. The arch may be `host`, and
// by default is that, or both x64 and arm64 on Linux with glibc.
import { execFileSync } from 'node:child_process';
import { cpSync, globSync, rmSync } from 'node:fs';
import { checkElf, checkKernelObject } from './check-elf.ts';
import { withLocalHeaders } from './headers.js';
import { isOutdated } from './is-outdated.ts';

/** The conda-forge platform and the target triple of each cross compiler. */
const CROSS_TARGETS: Record<string, { platform: string; triple: string }> = {
  x64: { platform: 'linux-64', triple: 'x86_64-conda-linux-gnu' },
  arm64: { platform: 'linux-aarch64', triple: 'aarch64-conda-linux-gnu' },
};

/**
 * node-addon-api needs `operator delete`. With that linked in, the binary depends only on the C library. That library comes
 * first, because before glibc 2.34 libpthread defines `errno` too.
 */
const STATIC_RUNTIME_FLAGS =
  '-static-libstdc++ -Wl,--gc-sections,--exclude-libs,ALL,--push-state,--no-as-needed,-lc,--pop-state';

const SOURCES = ['native', 'binding.gyp'];

const isLinux = process.platform === 'linux';
const report = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
const isMusl = isLinux && !report.header.glibcVersionRuntime;
const isGlibc = isLinux && !isMusl;

/** Installs GCC for `arch`, and returns the path prefix of its tools. */
function installCrossCompiler(arch: string): string {
  const { platform, triple } = CROSS_TARGETS[arch];
  const args = ['.ci/conda-install', `gxx_impl_${platform}`, `sysroot_${platform}=2.28`];
  return `${execFileSync('bash', args, { encoding: 'utf8' }).trim()}/bin/${triple}-`;
}

function buildAddon(arch: string): void {
  // prebuildify empties the build directory, so it gets a copy of the sources.
  const sourceDirectory = `.cache/prebuild-${arch}`;
  rmSync(sourceDirectory, { recursive: true, force: true });
  for (const path of [...SOURCES, 'package.json']) cpSync(path, `${sourceDirectory}/${path}`, { recursive: true });
  const prefix = isLinux && arch !== process.arch ? installCrossCompiler(arch) : '';
  const tools = prefix && { CC: `${prefix}gcc`, CXX: `${prefix}g++`, AR: `${prefix}ar` };
  // The glibc build has no tag for its C library: it runs on musl too, where a tagged build takes precedence.
  const flags = [
    '--napi',
    '--arch',
    arch,
    '--strip',
    '--strip-bin',
    `${prefix}strip`,
    ...(isMusl ? ['--tag-libc'] : []),
  ];
  const paths = ['--target', process.versions.node, '--cwd', sourceDirectory, '--out', '.'];
  execFileSync(process.execPath, ['node_modules/prebuildify/bin.js', ...flags, ...paths], {
    stdio: 'inherit',
    env: {
      ...withLocalHeaders(),
      ...tools,
      ...(isLinux && { LDFLAGS: STATIC_RUNTIME_FLAGS }),
      npm_config_loglevel: 'warn',
    },
  });
  if (!isLinux) return;
  const objects = globSync(`${sourceDirectory}/build/Release/obj.target/*/native/isa/*.o`);
  if (objects.length === 0) throw new Error(`${sourceDirectory}/build has no kernel object files to check`);
  for (const path of objects) checkKernelObject(path);
}

const requestedArchs = process.argv.slice(2).map((arch) => (arch === 'host' ? process.arch : arch));
const defaultArchs = isGlibc ? Object.keys(CROSS_TARGETS) : [process.arch];

for (const arch of requestedArchs.length > 0 ? requestedArchs : defaultArchs) {
  const binaryPath = `prebuilds/${process.platform}-${arch}/lanepack${isMusl ? '.musl' : ''}.node`;
  try {
    if (isOutdated(binaryPath, [...SOURCES, 'native/**'])) buildAddon(arch);
    if (isGlibc) checkElf(binaryPath);
  } catch (error) {
    // A binary that failed a check must not be packed, or count as up to date.
    rmSync(binaryPath, { force: true });
    throw error;
  }
}
