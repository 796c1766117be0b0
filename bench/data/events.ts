/** Seeded sparse event records: 60 kinds, each of which has its own 3 of 40 properties. */
import { createRandomUint32 } from './synthetic.ts';

const EVENT_COUNT = 20_000;
const KIND_COUNT = 60;
const PROPERTY_COUNT = 40;
const PROPERTIES_PER_KIND = 3;

export type EventRecord = { kind: string } & Record<string, unknown>;

/**
 * `periodic`: the kinds repeat in a cycle, and the values are the row index, which favours zstd's long matches.
 * `random`: the kinds are random, and so are the values, from a range of 2 to 1,000 that depends on the property.
 */
export type EventOrder = 'periodic' | 'random';

const VALUE_RANGES = [2, 10, 100, 1000];

function choosePropertyIds(nextBelow: (limit: number) => number): number[] {
  const propertyIds = new Set<number>();
  while (propertyIds.size < PROPERTIES_PER_KIND) propertyIds.add(nextBelow(PROPERTY_COUNT));
  return [...propertyIds];
}

/** Returns records whose properties are top-level fields. A third of the properties are numbers, the others strings. */
export function generateEvents(order: EventOrder = 'periodic'): EventRecord[] {
  const nextRandom = createRandomUint32(4);
  const nextBelow = (limit: number) => Math.floor((nextRandom() / 2 ** 32) * limit);
  const kinds = Array.from({ length: KIND_COUNT }, () => choosePropertyIds(nextBelow));
  const events = Array.from({ length: EVENT_COUNT }, (_, row) => {
    const kindId = order === 'periodic' ? row % KIND_COUNT : nextBelow(KIND_COUNT);
    const properties = kinds[kindId].map((id) => {
      const value = order === 'periodic' ? row : nextBelow(VALUE_RANGES[id % VALUE_RANGES.length]);
      return [`property_${id}`, id % 3 === 0 ? value : `v${value}`];
    });
    return { kind: `event_${kindId}`, ...Object.fromEntries(properties) };
  });
  // As in parsed input, each string is flat and objects with the same keys share a hidden class.
  return JSON.parse(JSON.stringify(events));
}

/** Moves the properties of each record under the field `properties`. */
export const nestProperties = (events: EventRecord[]): EventRecord[] =>
  JSON.parse(JSON.stringify(events.map(({ kind, ...properties }) => ({ kind, properties }))));
