// Times of day, and dates and times that start with the year, the only order that is unambiguous.
import { encodeUtf8 } from '#platform';
import { type ColumnCells, csvKernels, TimeOutput } from '../../addon/csv-kernels.ts';
import { DAY_MS, DAY_SECONDS, getTimeUnit, MAX_DATE_DAYS } from '../../types/time.ts';
import { TIME_UNITS, type TimeUnit, type Type, t } from '../../types/type.ts';

const TWO_DIGITS = Array.from({ length: 60 }, (_, i) => String(i).padStart(2, '0'));

/** A format's name is a time with a zero for each digit. */
const CLOCK = String.raw`00:00(?<seconds>:00(?:\.(?<fraction>0{1,9}))?)?`;
const DATE = String.raw`0000(?<dateSeparator>[-/])00\k<dateSeparator>00`;
const FORMAT_NAME = new RegExp(
  String.raw`^(?:${DATE}(?:(?<timeSeparator>[T ])${CLOCK}(?<zone>Z|\+00:00)?)?|${CLOCK})$`,
);
const MAX_NAME_LENGTH = 40;

export const DAY_FORMAT = '0000-00-00';

export const getUnitDigits = (unit: TimeUnit): number => 3 * TIME_UNITS.indexOf(unit);

const TIME_OUTPUTS: Partial<Record<Type['kind'], number>> = {
  timestamp: TimeOutput.timestamp,
  date: TimeOutput.doubleTimestamp,
  date32: TimeOutput.doubleDays,
  time: TimeOutput.timeOfDay,
};

/** Parses and formats the times of one pattern. */
export class TimeFormat {
  readonly name: string;
  /** The type that is inferred for the pattern. */
  readonly type: Type;
  readonly fractionDigits: number;
  /** Empty, or a spelling of UTC. */
  readonly zone: string;
  /** Undefined if there is no date. */
  private readonly dateSeparator: string | undefined;
  /** Between the date and the time. Undefined unless there are both. */
  private readonly timeSeparator: string | undefined;
  private readonly hasSeconds: boolean;
  /** The values of `type` count units of `10 ** -unitDigits` seconds. */
  private readonly unitDigits: number;
  private readonly unitsPerSecond: bigint;
  private readonly kernelPattern: Uint8Array;
  /** Consecutive values usually have the same date. */
  private cachedDate = { days: Number.NaN, text: '' };

  private constructor(name: string, groups: Partial<Record<string, string>>) {
    const { dateSeparator, timeSeparator, seconds, fraction = '', zone = '' } = groups;
    this.name = name;
    [this.dateSeparator, this.timeSeparator, this.zone] = [dateSeparator, timeSeparator, zone];
    this.hasSeconds = seconds !== undefined;
    this.fractionDigits = fraction.length;
    this.type = this.inferType();
    this.unitDigits = getUnitDigits(getTimeUnit(this.type) as TimeUnit);
    this.unitsPerSecond = 10n ** BigInt(this.unitDigits);
    this.kernelPattern = encodeUtf8(name.slice(0, name.length - zone.length).replaceAll('0', '#') + zone);
  }

  /** The format of a cell. A format's name is such a cell too. */
  static detect(cell: string): TimeFormat | undefined {
    const name = cell.slice(0, MAX_NAME_LENGTH).replace(/\d/g, '0');
    const groups = FORMAT_NAME.exec(name)?.groups;
    return groups && new TimeFormat(name, groups);
  }

  /** ISO 8601 with every digit of the type's unit. A time with a zone is written in UTC. */
  static createIso(type: Type): TimeFormat {
    const unitDigits = getUnitDigits(getTimeUnit(type) as TimeUnit);
    const clock = `00:00:00${unitDigits > 0 ? '.' : ''}${'0'.repeat(unitDigits)}`;
    const zone = type.kind === 'timestamp' && !type.zone ? '' : 'Z';
    const name = type.kind === 'date32' ? DAY_FORMAT : type.kind === 'time' ? clock : `${DAY_FORMAT}T${clock}${zone}`;
    return TimeFormat.detect(name) as TimeFormat;
  }

  /**
   * Writes the stored ticks of `type`, which must hold every time of the pattern: doubles for `t.date` and `t.date32`,
   * and otherwise i64. The status of a cell that is not such a time is 0.
   */
  parseCells(cells: ColumnCells, type: Type, values: Float64Array, statuses: Uint16Array): void {
    const { kernelPattern: pattern } = this;
    const [unitDigits, output] = [getUnitDigits(getTimeUnit(type) as TimeUnit), TIME_OUTPUTS[type.kind] as number];
    csvKernels.parseCsvTimes(...cells, pattern.length, pattern, 0, unitDigits, output, values, 0, statuses, 0);
  }

  /** A number is the `getTime()` of a Date. A value outside the range of the pattern is written as its count of units. */
  format(time: number | bigint): string {
    const { unitsPerSecond } = this;
    const isDate = typeof time === 'number';
    const fraction = isDate
      ? ((time % 1000) + 1000) % 1000
      : ((time % unitsPerSecond) + unitsPerSecond) % unitsPerSecond;
    const seconds = isDate ? Math.floor(time / 1000) : Number((time - (fraction as bigint)) / unitsPerSecond);
    if (this.dateSeparator === undefined) {
      return seconds >= 0 && seconds <= DAY_SECONDS ? this.formatClock(seconds, fraction) : String(time);
    }
    const days = Math.floor(seconds / DAY_SECONDS);
    if (!(Math.abs(days) <= MAX_DATE_DAYS)) return isDate ? 'Invalid Date' : String(time);
    if (this.timeSeparator === undefined) return this.formatDate(days);
    return (
      this.formatDate(days) + this.timeSeparator + this.formatClock(seconds - DAY_SECONDS * days, fraction) + this.zone
    );
  }

  private inferType(): Type {
    const unit = TIME_UNITS[Math.ceil(this.fractionDigits / 3)];
    if (this.dateSeparator === undefined) return t.time(unit);
    if (this.timeSeparator === undefined) return t.date32;
    if (this.zone === '') return t.timestamp(unit);
    return this.fractionDigits <= 3 ? t.date : t.timestamp(unit, 'UTC');
  }

  private formatClock(seconds: number, fraction: number | bigint): string {
    let text = `${TWO_DIGITS[(seconds / 3600) | 0]}:${TWO_DIGITS[((seconds / 60) | 0) % 60]}`;
    if (this.hasSeconds) text += `:${TWO_DIGITS[seconds % 60]}`;
    if (this.fractionDigits === 0) return text;
    return `${text}.${String(fraction).padStart(this.unitDigits, '0').slice(0, this.fractionDigits)}`;
  }

  private formatDate(days: number): string {
    if (days !== this.cachedDate.days) {
      const [isoDate] = new Date(DAY_MS * days).toISOString().split('T');
      this.cachedDate = { days, text: isoDate.replace(/(?<=\d)-/g, this.dateSeparator as string) };
    }
    return this.cachedDate.text;
  }
}
