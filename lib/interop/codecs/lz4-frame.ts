// The LZ4 frame format, with every checksum verified and the output size fixed in advance.
import { createCorruptionError, createUnsupportedError } from '../../types/errors.ts';
import { decodeLz4Block } from './lz4-block.ts';
import { computeXxHash32 } from './xxhash32.ts';

const FRAME_MAGIC = 0x184d2204;
/** The low four bits may have any value. */
const SKIPPABLE_MAGIC = 0x184d2a50;
const UNCOMPRESSED_BLOCK = 2 ** 31;

// biome-ignore format: one list
const Flag = {
  dictionaryId: 1, reserved: 2, contentChecksum: 4, contentSize: 8, blockChecksum: 16, independentBlocks: 32,
} as const;

function checkField(name: string, actual: number, expected: number): void {
  if (actual !== expected)
    throw createCorruptionError(`LZ4 ${name} is 0x${actual.toString(16)}, expected 0x${expected.toString(16)}`);
}

class FrameDecoder {
  readonly output: Uint8Array;
  inputOffset = 0;
  outputOffset = 0;
  private readonly input: Uint8Array;

  constructor(input: Uint8Array, byteLength: number) {
    this.input = input;
    this.output = new Uint8Array(byteLength);
  }

  private readBytes(byteLength: number): Uint8Array {
    const start = this.inputOffset;
    this.inputOffset += byteLength;
    if (this.inputOffset <= this.input.length) return this.input.subarray(start, this.inputOffset);
    throw createCorruptionError(`an LZ4 frame has ${this.input.length} bytes, expected at least ${this.inputOffset}`);
  }

  private readUint(byteWidth: number): number {
    return this.readBytes(byteWidth).reduceRight((value, byte) => 256 * value + byte, 0);
  }

  decodeFrame(): void {
    const magic = this.readUint(4);
    if ((magic & ~15) === SKIPPABLE_MAGIC) return void this.readBytes(this.readUint(4));
    checkField('magic number', magic, FRAME_MAGIC);
    const descriptorStart = this.inputOffset;
    const [flags] = this.readBytes(2);
    checkField('version', flags & (0xc0 | Flag.reserved), 0x40);
    const contentSize = flags & Flag.contentSize ? this.readUint(8) : undefined;
    if (flags & Flag.dictionaryId) throw createUnsupportedError('an LZ4 frame that needs a dictionary');
    const descriptorHash = computeXxHash32(this.input.subarray(descriptorStart, this.inputOffset));
    checkField('header checksum', (descriptorHash >>> 8) & 255, this.readUint(1));
    const start = this.outputOffset;
    for (let header = this.readUint(4); header !== 0; header = this.readUint(4)) {
      const block = this.readBytes(header % UNCOMPRESSED_BLOCK);
      if (flags & Flag.blockChecksum) checkField('block checksum', computeXxHash32(block), this.readUint(4));
      const windowStart = flags & Flag.independentBlocks ? this.outputOffset : start;
      if (header >= UNCOMPRESSED_BLOCK) this.copyBlock(block);
      else this.outputOffset = decodeLz4Block(block, this.output, this.outputOffset, windowStart);
    }
    const content = this.output.subarray(start, this.outputOffset);
    if (contentSize !== undefined) checkField('content size', content.length, contentSize);
    if (flags & Flag.contentChecksum) checkField('content checksum', computeXxHash32(content), this.readUint(4));
  }

  private copyBlock(block: Uint8Array): void {
    const end = this.outputOffset + block.length;
    if (end > this.output.length)
      throw createCorruptionError(`an LZ4 block ends at byte ${end}, expected at most ${this.output.length}`);
    this.output.set(block, this.outputOffset);
    this.outputOffset = end;
  }
}

/** Decodes concatenated frames. Throws if their content is longer than `maxByteLength`. */
export function decompressLz4Frames(input: Uint8Array, maxByteLength: number): Uint8Array {
  const decoder = new FrameDecoder(input, maxByteLength);
  while (decoder.inputOffset < input.length) decoder.decodeFrame();
  return decoder.output.subarray(0, decoder.outputOffset);
}
