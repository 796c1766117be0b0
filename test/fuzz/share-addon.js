// The bundle and the sources each load the addon. With one set of its exports, a fuzzer sees the calls of both.
const { dlopen } = process;
let sharedExports;

process.dlopen = (module, path) => {
  if (!sharedExports) dlopen(module, path);
  sharedExports ??= module.exports;
  module.exports = sharedExports;
};
