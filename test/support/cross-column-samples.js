import { t } from 'lanepack';
import { generateRows, withOptions } from './sample-generators.js';

const withFields = (fields) => withOptions({ type: t.struct(fields), level: 'compact' });
const scramble = (key) => (key * key * 7919 + 13) % 30_011;

/** The records among the entries of samples.js whose fields refer to each other. */
export const CROSS_COLUMN_SAMPLE_SPECS = [
  [
    'mapping',
    generateRows(600, (randomInt) => {
      const key = randomInt(8);
      return { key, value: key % 3 > 0 ? scramble(key) : null };
    }),
    withFields({ key: t.u8, value: t.nullable(t.i32) }),
  ],
  [
    'mapping of booleans',
    generateRows(900, (randomInt, i) => ({ key: i % 12, isOpen: (i % 12) % 5 < 2 !== (randomInt(300) === 0) })),
    withFields({ key: t.u8, isOpen: t.bool }),
  ],
  [
    'difference',
    generateRows(260, (randomInt) => {
      const start = randomInt(4000);
      return { start, end: start + randomInt(2) };
    }),
    withFields({ start: t.u16, end: t.i32 }),
  ],
  [
    'keyed delta',
    generateRows(300, (_, i) => ({ series: i % 3, total: scramble(i % 3) * 999 + Math.floor(i / 3) * 5 })),
    withFields({ series: t.u8, total: t.i32 }),
  ],
];
