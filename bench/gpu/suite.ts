// From compressed bytes in memory to values in a GPUBuffer, checksums included, and back; on the GPU and on the CPU.
import { type Column, compress, decompress, open } from 'lanepack';
import { decodeOnGpu, encodeOnGpu } from 'lanepack/gpu';
import { generateIntegers, INTEGER_TYPES } from '../data/synthetic.ts';
import { expectBytes } from '../harness/assertions.ts';
import type { Bench } from '../harness/bench.ts';
import { formatByteLength, KiB, MiB, mapValues, toMicroseconds } from '../harness/metrics.ts';
import { createTask, measureTimes } from '../harness/timing.ts';
import type { Upload } from './cpu-paths.ts';
import { createCpuEncoder, createMappedUpload, createThreadedUpload, createWriteBufferUpload } from './cpu-paths.ts';
import { download, openDevice, upload } from './device.ts';
import { GENERATORS, generateWideIntegers, type Numbers } from './inputs.ts';

const SIZES = [4 * KiB, 64 * KiB, MiB, 16 * MiB, 128 * MiB];
const MIN_DURATION_SECONDS = 0.3;

const addSpeedup = ({ gpu, ...cpu }: Record<string, number>) => ({
  ...toMicroseconds({ gpu, ...cpu }),
  speedup: Math.min(...Object.values(cpu)) / gpu,
});

async function measureDecode(bench: Bench, device: GPUDevice, name: string, values: Numbers): Promise<number> {
  const bytes = compress(values, { edition: 'gpu' });
  const paths: Record<string, Upload> = {
    gpu: (column, into) => decodeOnGpu(device, column, { into }),
    writeBuffer: createWriteBufferUpload(device, values),
    'mapped 4 MiB': createMappedUpload(device, values, 4 * MiB, 4),
  };
  if (values.byteLength > MiB) paths['mapped 1 MiB'] = createMappedUpload(device, values, MiB, 8);
  // From this size on, the CPU decodes with streaming stores.
  if (values.byteLength > 32 * MiB) paths['mapped 32 MiB'] = createMappedUpload(device, values, 32 * MiB, 4);
  const createOutputBuffer = () =>
    device.createBuffer({
      size: values.byteLength,
      usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST,
    });
  const uploadWithThreads = createThreadedUpload(device, values);
  const createUploadTask = (uploadTo: (output: GPUBuffer) => Promise<unknown>, allocateEachCall: boolean) => {
    let output = createOutputBuffer();
    const run = () => {
      if (allocateEachCall) {
        output.destroy();
        output = createOutputBuffer();
      }
      return uploadTo(output);
    };
    return createTask(run, async () => expectBytes(values)(await download(device, output)));
  };
  /** Without `opened`, each call starts from the bytes. */
  const measurePaths = async (title: string, allocateEachCall: boolean, opened?: Column) => {
    const tasks = mapValues(paths, (path) =>
      createUploadTask((output) => path(opened ?? open(bytes), output), allocateEachCall),
    );
    if (!opened) tasks.threads = createUploadTask((output) => uploadWithThreads(bytes, output), allocateEachCall);
    const cells = addSpeedup(await measureTimes(tasks, MIN_DURATION_SECONDS));
    bench.addRow(`${title}, µs`, name, { ratio: values.byteLength / bytes.length, ...cells });
    return cells.speedup;
  };
  await measurePaths('A column already verified to a reused GPUBuffer', false, open(bytes));
  await measurePaths('Bytes to a new GPUBuffer', true);
  return measurePaths('Bytes to a reused GPUBuffer', false);
}

async function measureEncode(bench: Bench, device: GPUDevice, name: string, values: Numbers): Promise<void> {
  const buffer = upload(device, values);
  const options = { type: open(compress(values.subarray(0, 1))).type, length: values.length };
  const encodeOnCpu = createCpuEncoder(device, values);
  const ratios = { 'gpu ratio': 0, 'cpu ratio': 0 };
  const check = (side: keyof typeof ratios, bytes: Uint8Array): void => {
    ratios[side] = values.byteLength / bytes.length;
    expectBytes(values)(decompress(bytes) as Numbers);
  };
  const gpu = createTask(
    () => encodeOnGpu(device, buffer, options),
    (column) => check('gpu ratio', column.toBytes()),
  );
  const cpu = createTask(
    () => encodeOnCpu(buffer),
    (bytes) => check('cpu ratio', bytes),
  );
  const seconds = await measureTimes({ gpu, cpu }, MIN_DURATION_SECONDS);
  bench.addRow('GPUBuffer to compressed bytes, µs', name, { ...ratios, ...addSpeedup(seconds) });
}

export default async function runGpuSuite(bench: Bench): Promise<void> {
  const runGpuCase = (title: string, generateValues: () => Numbers, target?: number) =>
    bench.runCase(title, async (name) => {
      // Destroying the device frees all buffers of the case at once.
      const device = await openDevice();
      try {
        const values = generateValues();
        const speedup = await measureDecode(bench, device, name, values);
        if (target) bench.checkTarget(`${name}: decode speedup vs the fastest CPU path`, speedup, '>=', target);
        await measureEncode(bench, device, name, values);
      } finally {
        device.destroy();
      }
    });
  for (const [name, generate] of Object.entries(GENERATORS)) {
    const isWideInteger = (INTEGER_TYPES as readonly string[]).includes(name);
    for (const size of isWideInteger ? SIZES : [64 * KiB, 128 * MiB]) {
      await runGpuCase(`${name} ${formatByteLength(size)}`, () => generate(size), size === 128 * MiB ? 2 : undefined);
    }
  }
  for (const integerType of INTEGER_TYPES) {
    await runGpuCase(`${integerType} 128 MiB, 1% outliers`, () =>
      generateWideIntegers(integerType === 'u32' ? 4 : 8, 128 * MiB, 100),
    );
    await runGpuCase(`${integerType} 128 MiB, wider blocks`, () => generateIntegers(integerType, 128 * MiB));
  }
}
