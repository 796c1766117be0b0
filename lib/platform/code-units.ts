/** Up to this length, a loop is faster than a call that takes a subarray. */
const MAX_LOOP_LENGTH = 16;
/** Each code unit is an argument on the stack. */
const MAX_ARGUMENT_COUNT = 8192;

/** The string of code units `[start, end)`. A TextDecoder would replace lone surrogates, and read Windows-1252. */
export function decodeCodeUnits(units: Uint8Array | Uint16Array, start = 0, end = units.length): string {
  let text = '';
  if (end - start <= MAX_LOOP_LENGTH) {
    for (let index = start; index < end; index++) text += String.fromCharCode(units[index]);
    return text;
  }
  for (let index = start; index < end; index += MAX_ARGUMENT_COUNT)
    text += Reflect.apply(String.fromCharCode, null, units.subarray(index, Math.min(index + MAX_ARGUMENT_COUNT, end)));
  return text;
}
