// The core of the package is bundled as a script rather than a module, because only a script can be compiled from V8's
// code cache without a setting that affects the whole process. scripts/bundle.ts builds it, and the files beside this.

// Not imports, which webpack would follow, and which load every export of a built-in module.
export const fs = process.getBuiltinModule('node:fs');
export const vm = process.getBuiltinModule('node:vm');

/** Its name has a hash of its text, so no other build has a file or a code cache of that name. */
declare const LANEPACK_CORE_FILE: string;

/** `packageRoot` has a trailing separator. */
export const getCorePath = (packageRoot: string): string => `${packageRoot}dist/${LANEPACK_CORE_FILE}`;

/** V8 checks a cache against its flags and its version, but not against the patches that Node adds to that. */
export const getCodeCachePath = (corePath: string): string =>
  `${corePath}.${process.arch}-${process.versions.v8}.cache`;
