/** Set when the library is bundled into dist/. */
declare const LANEPACK_ROOT: string;

/** The directory of the installed package, with a trailing separator. A user's bundle may run without one. */
export const packageRoot: string | undefined =
  typeof LANEPACK_ROOT === 'string' ? LANEPACK_ROOT : `${import.meta.dirname}/../../../`;
