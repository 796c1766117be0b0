// Fills uninitialized allocations with a known byte, to detect any that reach a result. Import it before lanepack.
const { allocUnsafeSlow } = Buffer;

/** Small columns use only this prefix of the scratch buffer. */
const USED_SCRATCH_BYTES = 1 << 20;

let fillByte = 0;
let scratch;

Buffer.allocUnsafeSlow = (size) => {
  const buffer = allocUnsafeSlow(size).fill(fillByte);
  if (size > USED_SCRATCH_BYTES) scratch ??= buffer;
  return buffer;
};

/** Fills the scratch buffer, and every later uninitialized allocation, with `byte`. */
export function fillUninitializedMemory(byte) {
  fillByte = byte;
  scratch.fill(byte, 0, USED_SCRATCH_BYTES);
}
