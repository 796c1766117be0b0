export { fromVortex } from './interop/vortex/read/column.ts';
export { type ToVortexOptions, toVortex } from './interop/vortex/write/column.ts';
