export { type FromArrowOptions, fromArrow } from './interop/arrow/from-arrow.ts';
export type { ArrowData } from './interop/arrow/read-objects.ts';
export { type ToArrowOptions, toArrow } from './interop/arrow/to-arrow.ts';
