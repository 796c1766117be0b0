// For `node --import`. Replaces the operations that use threads by those of addon.cc, and gives every command list the
// same number of threads, whatever its size and the number of cores.
export const THREAD_COUNT = 4;

const { dlopen } = process;
const instrumented = { exports: {} };
dlopen(instrumented, process.env.LANEPACK_THREADS_ADDON);

/** `sharedListCount` counts the lists in which at least two threads wrote to their workspaces. */
export const counters = { listCount: 0, sharedListCount: 0, populateCount: 0 };

function countUsedWorkspaces(workspace, byteLength) {
  const zeros = Buffer.alloc(byteLength);
  const parts = Array.from({ length: THREAD_COUNT }, (_, i) =>
    workspace.subarray(i * byteLength, (i + 1) * byteLength),
  );
  return parts.filter((part) => !part.equals(zeros)).length;
}

function runCommands(_, wordCount, words, wordsOffset, workspaceBytes, __, ___, ...buffers) {
  const workspace = Buffer.alloc(THREAD_COUNT * workspaceBytes);
  // biome-ignore format: an array and its offset belong together
  const result = instrumented.exports.runCommands(THREAD_COUNT, wordCount, words, wordsOffset,
    workspaceBytes, workspace, 0, ...buffers);
  counters.listCount++;
  if (countUsedWorkspaces(workspace, workspaceBytes) > 1) counters.sharedListCount++;
  return result;
}

function populatePagesAsync(...args) {
  const promise = instrumented.exports.populatePagesAsync(...args);
  if (promise) counters.populateCount++;
  return promise;
}

process.dlopen = (module, path, ...flags) => {
  dlopen(module, path, ...flags);
  if (!path.endsWith('lanepack.node')) return;
  for (const operations of Object.values(module.exports))
    Object.assign(operations, { runCommands, populatePagesAsync });
};
