/// <reference types="@webgpu/types" />
export { decodeOnGpu, type GpuDecodeOptions, type GpuValues } from './gpu/decode.ts';
export { encodeOnGpu, type GpuEncodeOptions } from './gpu/encode.ts';
