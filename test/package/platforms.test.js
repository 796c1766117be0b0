// The binaries of the tarball on other CPUs, C libraries and runtimes. The host is Debian or Ubuntu on x64.
import { resolve } from 'node:path';
import { beforeAll, expect, inject, test } from 'vitest';
import { runShell } from './shell.js';

const { app, expected } = inject('fixtures');
const env = { LANEPACK_CACHE: process.env.LANEPACK_CACHE };
const installConda = (packages) => runShell(`bash .ci/conda-install ${packages}`, { env }).trim();
const runProbe = (runtime, env) => JSON.parse(runShell(`${runtime} probe/main.js`, { cwd: app, env }));
const runEmulatedProbe = (runtime, env) => runProbe(runtime, { ...env, EMULATED: '1' });

beforeAll(() => void runShell('bash .ci/apt-install qemu-user musl'));

test.each([
  ['Nehalem', 'portable'],
  ['SandyBridge', 'portable'],
  ['Haswell', 'avx2'],
  // CPUID still reports AVX2, but the system does not save its registers.
  ['Haswell,-xsave', 'portable'],
])('a %s CPU runs %s, with the same bytes', (cpu, isa) => {
  expect(runEmulatedProbe(`qemu-x86_64 -cpu ${cpu} ${process.execPath}`)).toEqual({ ...expected, isa });
});

test('an instruction set that the CPU lacks is rejected', () => {
  expect(() => runEmulatedProbe(`qemu-x86_64 -cpu Nehalem ${process.execPath}`, { LANEPACK_ISA: 'avx2' })).toThrow(
    /can run only: portable/,
  );
});

const X64 = 'node_modules/lanepack/prebuilds/linux-x64/lanepack.node';
const disassembleAddon = () => runShell(`objdump -d --no-show-raw-insn ${X64}`, { cwd: app });

// qemu has no AVX-512, so the first CPUs that had it cannot be emulated.
test('the only instructions from a later extension of AVX-512 are the two that hasVbmi2 guards', () => {
  const code = disassembleAddon();
  const laterInstructions =
    /\t(vperm(b|i2b|t2b)|vpmultishiftqb|vp(compress|expand)[bw]|vpsh[lr]d\w+|vpopcnt\w|vpshufbitqmb|vpdp\w+|vpmadd52\w+|v?gf2p8\w+)\s/g;
  expect(Array.from(code.matchAll(laterInstructions), (match) => match[1])).toEqual(['vpexpandw', 'vpexpandw']);
});

test("no stack frame reaches half of musl's 128 KB thread stack", () => {
  const frames = Array.from(disassembleAddon().matchAll(/sub +\$(0x\w{1,8}),%rsp/g), (match) => Number(match[1]));
  expect(Math.max(...frames)).toSatisfy((bytes) => bytes > 0 && bytes < 64 * 1024);
});

test.each(['neon', 'portable'])('arm64 runs %s, with the same bytes', (isa) => {
  const QEMU_LD_PREFIX = runShell('bash .ci/qemu/install', { env }).trim();
  const forced = isa === 'portable' && { LANEPACK_ISA: isa };
  expect(runEmulatedProbe(resolve('.ci/qemu/node'), { QEMU_LD_PREFIX, ...forced })).toEqual({ ...expected, isa });
});

test('glibc 2.28 runs it', () => {
  const prefix = installConda('sysroot_linux-64=2.28 libstdcxx');
  const glibc = `${prefix}/x86_64-conda-linux-gnu/sysroot/lib64`;
  const node = `${glibc}/ld-2.28.so --library-path ${glibc}:${prefix}/lib ${process.execPath}`;
  expect(runShell(`${node} -p "process.report.getReport().header.glibcVersionRuntime"`)).toBe('2.28\n');
  expect(runProbe(node, { LD_BIND_NOW: '1' })).toEqual(expected);
});

test("musl's loader finds every symbol except those of Node-API", () => {
  const errors = runShell(`/lib/ld-musl-x86_64.so.1 --list ${X64} 2>&1 | grep Error`, { cwd: app }).trim().split('\n');
  expect(errors.filter((line) => !/: napi_\w+: symbol not found/.test(line))).toEqual([]);
});

test.each([
  ['Bun', 'bun deno', 'bun'],
  ['Deno', 'bun deno', 'deno run --no-lock --allow-read --allow-write --allow-env --allow-sys --allow-ffi'],
])('%s produces the same bytes', (_, packages, command) => {
  expect(
    runProbe(`${installConda(packages)}/bin/${command}`, { DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1' }),
  ).toEqual(expected);
});
