// Distinguishes errors that lanepack constructs from those of the engine or the addon, which indicate a missing check.
const explicitErrors = new WeakSet();

for (const name of ['TypeError', 'RangeError']) {
  globalThis[name] = new Proxy(globalThis[name], {
    construct(...args) {
      const error = Reflect.construct(...args);
      explicitErrors.add(error);
      return error;
    },
  });
}

/** Returns the `{ value }` of `read`, or its `{ error }`. Throws if lanepack did not construct that error. */
export async function captureResult(name, read) {
  try {
    return { value: await read() };
  } catch (error) {
    if (error.name === 'LanepackError' || explicitErrors.has(error)) return { error };
    throw new Error(`${name.replace(/ of .*/s, '')} threw an error that lanepack did not construct`, { cause: error });
  }
}
