let cloneCount = 0;

/**
 * Recompiles `original` with empty type feedback. V8 optimizes a loop for the types that it has observed, and an
 * application's loop sees one column type, so each case needs a clone. `original` must not capture variables.
 */
export const cloneFunction = <F extends (...args: never[]) => unknown>(original: F): F =>
  new Function(`return ${original} // ${cloneCount++}`)();
