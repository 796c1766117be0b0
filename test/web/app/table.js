import { t } from 'lanepack';

const CITIES = ['Oslo', 'Zürich', '東京', '\u{1F600}', '\uFEFFbom'];

export const TABLE_TYPE = t.struct({
  id: t.i32,
  time: t.date,
  city: t.string,
  line: t.string,
  price: t.nullable(t.f64),
  tags: t.list(t.string),
});

/** Enough rows of it make the library generate code, where that is allowed. */
export const createRows = (rowCount) =>
  Array.from({ length: rowCount }, (_, id) => ({
    id,
    time: new Date(1e12 + id * 60_000),
    city: CITIES[(id * id) % CITIES.length],
    line: `GET /items/${Math.imul(id, 0x9e3779b1) >>> 12} took ${id % 97} ms`,
    price: id % 7 === 0 ? null : ((id * 37) % 1000) / 100,
    tags: CITIES.slice(0, id % 3),
  }));
