import { createHash } from 'node:crypto';

function serializeValue(value) {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : `${typeof value} ${value}`;
  if (value instanceof Date) return `date ${value.getTime()}`;
  if (Array.isArray(value)) return `[${Array.from(value, serializeValue)}]`;
  const className = value[Symbol.toStringTag];
  if (className === 'Map' || className === 'Set') return `${className} ${serializeValue([...value])}`;
  if (className?.startsWith('Temporal.')) return `${className} ${value}`;
  if (!ArrayBuffer.isView(value)) return `{${serializeValue(Object.entries(value))}}`;
  return `${className} ${Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('latin1')}`;
}

/**
 * Returns a digest that is the same for equal values on every runtime, and compares typed arrays bit for bit. The
 * manifest of the frozen files stores these digests, so the serialization must not change.
 */
export const computeDigest = (value) => createHash('sha1').update(serializeValue(value)).digest('hex');
