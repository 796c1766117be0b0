// A model of the addon's `runCommands`, which calls one operation at a time.
import { Command } from '../../lib/addon/command-list.ts';
import { operations } from '../../lib/addon/load.ts';

/** The arguments of each command, after its byte width: `i` is an integer and `b` a buffer. */
const SIGNATURES = {
  writeSequence: 'iiibb',
  unpackShort: 'iiiibb',
  unpackBlocks: 'iiiiibibbb',
  applyReferences: 'iiiibbb',
  applyPatches: 'iiiiibbbb',
  decodeDelta: 'iibbb',
  multiplyValues: 'iibbb',
  expandRuns: 'iiibbb',
  takeValues: 'iiibbb',
  decodePartitionTree: 'iiiibbb',
  decodeAlp: 'iiiibb',
  decodeAlpRd: 'iibb',
  decodeFloatMultiples: 'ibbb',
  takeTuples: 'iiiiibbb',
};
const NAMES = Object.fromEntries(Object.entries(Command).map(([name, opcode]) => [opcode, name]));

export function interpretCommands(_threadCount, wordCount, words, _offset, _size, workspace, workspaceOffset, ...rest) {
  const buffers = [workspace, ...rest.slice(1)];
  let index = 0;

  function readArgument(kind, { loopStart, start, end }) {
    const word = words[index++];
    if (kind === 'i') return word < 0 ? [start, end, end - start][-word - 1] : word;
    const byteOffset = words[index++] + (word >> 8) * (start - loopStart);
    return [buffers[word & 255], word === 0 ? workspaceOffset + byteOffset : byteOffset];
  }

  function runBody(endIndex, batch) {
    while (index < endIndex) {
      const word = words[index++];
      const name = NAMES[word & 31];
      if (name) {
        const args = [...`i${SIGNATURES[name]}`].flatMap((kind) => readArgument(kind, batch));
        if (operations[name](...args) === false) return word >> 5;
        continue;
      }
      const [loopEndIndex, loopStart, loopEnd, batchRows] = words.subarray(index, index + 4);
      const bodyIndex = index + 4;
      for (let start = loopStart, end; batch.start === batch.loopStart && start < loopEnd; start = end) {
        end = Math.min(loopEnd, start - (start % batchRows) + batchRows);
        index = bodyIndex;
        const errorIndex = runBody(loopEndIndex, { loopStart, start, end });
        if (errorIndex >= 0) return errorIndex;
      }
      index = loopEndIndex;
    }
    return -1;
  }

  return runBody(wordCount, { loopStart: 0, start: 0, end: 0 });
}
