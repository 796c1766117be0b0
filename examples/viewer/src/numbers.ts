const BYTE_UNITS = ['kB', 'MB', 'GB', 'TB'];

export const clamp = (value: number, min: number, max: number): number => Math.max(min, Math.min(max, value));

export const formatInteger = (value: number): string => value.toLocaleString('en');

export const formatCount = (count: number, noun: string): string =>
  `${formatInteger(count)} ${noun}${count === 1 ? '' : 's'}`;

export function formatByteLength(byteLength: number): string {
  const rounded = Number(Math.round(byteLength).toPrecision(3));
  if (rounded < 1000) return formatCount(rounded, 'byte');
  const exponent = Math.min(BYTE_UNITS.length, Math.floor(Math.log10(rounded) / 3));
  return `${rounded / 1000 ** exponent} ${BYTE_UNITS[exponent - 1]}`;
}

export const formatShare = (share: number): string =>
  share > 0 && share < 0.001 ? '<0.1%' : `${(100 * share).toFixed(1)}%`;
