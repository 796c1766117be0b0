// Random decimals, times and Temporal values. They share no code with the library.
import { pickRandom, randomInt } from './numbers.js';

const NANOSECONDS = { s: 10n ** 9n, ms: 10n ** 6n, us: 1000n, ns: 1n };
const DAY_SECONDS = 86_400n;
const ZONES = ['UTC', 'Asia/Tokyo', 'America/New_York', '+05:30'];

export function formatUnscaled(unscaled, scale) {
  if (scale <= 0) return `${unscaled * 10n ** BigInt(-scale)}`;
  const digits = `${unscaled < 0n ? -unscaled : unscaled}`.padStart(scale + 1, '0');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

export function createDecimalGenerator({ precision, scale }, random) {
  const limit = 10n ** BigInt(precision);
  const magnitudes = [0n, 0n, pickRandom(random, [0n, 2n ** 63n, 2n ** 64n, 2n ** 127n, 2n ** 191n, limit - 150n])];
  return () => {
    const magnitude = (pickRandom(random, magnitudes) + BigInt(randomInt(random, 300)) - 150n) % limit;
    return formatUnscaled(random() < 0.3 ? -magnitude : magnitude, scale);
  };
}

const generateDays = (random) => pickRandom(random, [19_000, 19_000, -500, -719_600]) + randomInt(random, 1000);

const generateTimeOfDay = (random, unit) =>
  (BigInt(randomInt(random, 1e9)) * 86_399n) % ((DAY_SECONDS * NANOSECONDS.s) / NANOSECONDS[unit]);

function generateInstant(random, unit) {
  const ticks = pickRandom(random, [0n, 1_700_000_000n]) * (NANOSECONDS.s / NANOSECONDS[unit]);
  return new Temporal.Instant((ticks + BigInt(randomInt(random, 1e6) - 5e5)) * NANOSECONDS[unit]);
}

const generateZoned = (random, unit, zone) => generateInstant(random, unit).toZonedDateTimeISO(zone);

/** By kind or class. Each takes a random number generator and a unit. */
export const TIME_GENERATORS = {
  date32: (random) => new Date(86_400_000 * generateDays(random)),
  time: generateTimeOfDay,
  Instant: generateInstant,
  PlainDate: (random) => new Temporal.PlainDate(1970, 1, 1).add({ days: generateDays(random) }),
  PlainTime: (random) => new Temporal.PlainTime().add({ nanoseconds: Number(generateTimeOfDay(random, 'ns')) }),
  PlainDateTime: (random, unit) => generateZoned(random, unit, 'UTC').toPlainDateTime(),
  ZonedDateTime: (random, unit) => generateZoned(random, unit, pickRandom(random, ZONES)),
};
