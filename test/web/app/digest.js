function replaceValue(_, value) {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'number') return Object.is(value, -0) ? '-0' : `number ${value}`;
  if (value instanceof Map || value instanceof Set) return [...value];
  if (!ArrayBuffer.isView(value)) return value;
  return value[Symbol.toStringTag] + new Uint8Array(value.buffer, value.byteOffset, value.byteLength).toBase64();
}

/** The same for equal values in every runtime. It compares typed arrays bit for bit. */
export async function computeDigest(value) {
  const bytes = new TextEncoder().encode(JSON.stringify(value, replaceValue));
  return new Uint8Array(await crypto.subtle.digest('SHA-1', bytes)).toHex();
}
