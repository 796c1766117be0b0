// The parsers for declared dates, timestamps, times and durations.

import { getJsClass } from '../../../types/js-class.ts';
import { DAY_NANOSECONDS, getTickLength, getTimeUnit, toTicks } from '../../../types/time.ts';
import type { TimeUnit, Type } from '../../../types/type.ts';
import { getUnitDigits, TimeFormat } from '../../text/time-format.ts';
import type { CellParser } from './cell-parsers.ts';
import { createParser, skipScan } from './declared-parser.ts';
import { type Nanoseconds, parseDateTime, parseDuration, parseTimeOfDay } from './time-text.ts';

/** Whether a cell with or without a zone has one meaning in `type`. A time without a zone can only be taken as UTC. */
function fitsZone(type: Type, hasZone: boolean): boolean {
  if (type.kind !== 'timestamp' || type.zone === 'UTC') return true;
  return hasZone === (type.zone !== undefined);
}

/** Whether `type` holds every time of the format. */
function holdsFormat(type: Type, { type: { kind }, zone, fractionDigits }: TimeFormat): boolean {
  if (type.kind === 'date32') return kind === 'date32';
  if (type.kind === 'duration' || (type.kind === 'time') !== (kind === 'time')) return false;
  return fitsZone(type, zone !== '') && fractionDigits <= getUnitDigits(getTimeUnit(type) as TimeUnit);
}

function parseNanoseconds(text: string, type: Type): Nanoseconds | undefined {
  if (type.kind === 'time') return parseTimeOfDay(text);
  if (type.kind === 'duration')
    return /^[-+]?\d{1,20}$/.test(text) ? BigInt(text) * getTickLength(type) : parseDuration(text);
  const instant = parseDateTime(text);
  return instant && fitsZone(type, instant.hasZone) ? instant.nanoseconds : undefined;
}

function describeTimeRejection(text: string, type: Type): string | undefined {
  if (parseNanoseconds(text, type) !== undefined) return `does not fit ${type.name}`;
  const instant = type.kind === 'timestamp' ? parseDateTime(text) : undefined;
  return instant && `has ${instant.hasZone ? 'a zone' : 'no zone or offset'}, unlike ${type.name}`;
}

export function createDeclaredTimeParser(type: Type): CellParser {
  // A PlainTime cannot be 24:00.
  const maxTicks = getJsClass(type) === 'PlainTime' ? DAY_NANOSECONDS - 1n : Infinity;
  return createParser(type, {
    parseText(text) {
      const ticks = toTicks(parseNanoseconds(text, type) ?? Number.NaN, type);
      if (ticks === undefined || ticks > maxTicks) return undefined;
      return type.kind === 'date' || type.kind === 'date32' ? Number(ticks) : ticks;
    },
    scan(cells, values) {
      const format = TimeFormat.detect(cells.getText(0));
      if (format && holdsFormat(type, format)) format.parseCells(cells.kernelArguments, type, values, cells.statuses);
      else skipScan(cells);
    },
    describeRejection: (text) => describeTimeRejection(text, type),
  });
}
