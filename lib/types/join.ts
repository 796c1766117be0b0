// The narrowest type that holds the values of several types.

import { createJoinError, joinScalars } from './join-scalars.ts';
import { getJsTypeOfType, JsType } from './js-type.ts';
import { MAX_FIELDS, MAX_VARIANTS } from './limits.ts';
import {
  createList,
  createNamedType,
  createStruct,
  type EnumType,
  getUnionMembers,
  getValueType,
  hasWrapper,
  type ListClass,
  type ListType,
  never,
  omitRest,
  type StructType,
  type Type,
  t,
} from './type.ts';

export { haveSameValues } from './compare-types.ts';

/** Dates and timestamps join to a timestamp. Throws a TypeError if no type holds the values of both. */
export function joinTypes(a: Type, b: Type): Type {
  if (a.name === b.name || b.kind === 'never') return a;
  const joined = new TypeJoiner().add(a).add(b).getType();
  return joined.name === a.name ? a : joined;
}

/** Shared by a joiner and all of its children. */
interface JoinStatus {
  isInfallible: boolean;
}

/** Joins types incrementally. `add` takes time in proportion to its argument, however many types came before. */
export class TypeJoiner {
  /** The type that every call to `add` has passed, until one differs. */
  private commonType: Type | undefined = never;
  private isNullable = false;
  private isOptional = false;
  private readonly members = new Map<JsType | undefined, MemberJoiner>();
  private readonly status: JoinStatus;

  constructor(status: JoinStatus = { isInfallible: true }) {
    this.status = status;
  }

  /** Whether `getType` is certain not to throw, and its result holds every value of the added types unchanged. */
  get isInfallible(): boolean {
    return this.status.isInfallible;
  }

  /** Throws a TypeError if no type holds both `type` and the earlier ones. The joiner is then unusable. */
  add(type: Type): this {
    const { commonType } = this;
    if (type.kind === 'never' || type.name === commonType?.name) return this;
    if (commonType?.kind === 'never') {
      this.commonType = type;
      return this;
    }
    this.commonType = undefined;
    if (commonType) this.addMembers(commonType);
    this.addMembers(type);
    return this;
  }

  private addMembers(type: Type): void {
    this.isNullable ||= hasWrapper(type, 'nullable');
    this.isOptional ||= hasWrapper(type, 'optional');
    for (const member of getUnionMembers(getValueType(type)).map(getValueType)) {
      const key = this.getMemberKey(member);
      const joiner = this.members.get(key);
      if (joiner) joiner.add(member);
      else this.members.set(key, createMemberJoiner(member, this.status));
    }
  }

  /** Members are keyed by JS type, except that a timestamp shares the key of Dates. It then excludes plain bigints. */
  private getMemberKey(member: Type): JsType | undefined {
    const jsType = getJsTypeOfType(member);
    if (jsType !== JsType.bigint) return jsType;
    const isTimestamp = member.kind === 'timestamp';
    const other = this.members.get(isTimestamp ? JsType.bigint : JsType.date)?.getType();
    if (other && getJsTypeOfType(other) !== JsType.date) throw createJoinError(other, member);
    return isTimestamp ? JsType.date : jsType;
  }

  getType(): Type {
    if (this.commonType) return this.commonType;
    const present = t.union([...this.members.values()].map((member) => member.getType()));
    const type = this.isNullable ? t.nullable(present) : present;
    return this.isOptional ? t.optional(type) : type;
  }
}

/** Joins the types of one union member. */
interface MemberJoiner {
  add(type: Type): void;
  getType(): Type;
}

function createMemberJoiner(type: Type, status: JoinStatus): MemberJoiner {
  const jsType = getJsTypeOfType(type);
  if (!('depth' in type) || jsType === JsType.binary) return new ScalarJoiner(type, status);
  const joiner = jsType === JsType.object ? new ObjectJoiner(type, status) : new ArrayJoiner(type, status);
  joiner.add(type);
  return joiner;
}

class ScalarJoiner implements MemberJoiner {
  private type: Type;
  private readonly status: JoinStatus;

  constructor(type: Type, status: JoinStatus) {
    this.status = status;
    this.type = type;
  }

  add(other: Type): void {
    const { type } = this;
    if (type.name === other.name) return;
    if (type.kind !== 'number') this.status.isInfallible = false;
    this.type = joinScalars(type, other);
  }

  getType(): Type {
    return this.type;
  }
}

const getFixedLength = (type: Type): number | undefined =>
  type.kind === 'tuple' ? type.types.length : (type as ListType).size;

/** Tuples of one length stay a tuple; anything else becomes a list, which keeps a size that all have. */
class ArrayJoiner implements MemberJoiner {
  private tupleItems: TypeJoiner[] | undefined = undefined;
  private listItem: TypeJoiner | undefined = undefined;
  private readonly status: JoinStatus;

  private readonly jsClass: ListClass | undefined;
  private size: number | undefined;

  constructor(firstType: Type, status: JoinStatus) {
    this.status = status;
    this.jsClass = (firstType as ListType).jsClass;
    this.size = getFixedLength(firstType);
  }

  add(type: Type): void {
    if (getFixedLength(type) !== this.size) this.size = undefined;
    const itemTypes = 'types' in type ? type.types : [(type as { inner: Type }).inner];
    this.tupleItems ??= itemTypes.map(() => new TypeJoiner(this.status));
    const { tupleItems } = this;
    if (!this.listItem && (type.kind !== 'tuple' || itemTypes.length !== tupleItems.length)) {
      this.listItem = tupleItems.reduce((joiner, item) => joiner.add(item.getType()), new TypeJoiner(this.status));
    }
    for (const [index, itemType] of itemTypes.entries()) (this.listItem ?? tupleItems[index]).add(itemType);
  }

  getType(): Type {
    return this.listItem
      ? createList(this.listItem.getType(), this.size, this.jsClass)
      : t.tuple(this.tupleItems?.map((item) => item.getType()) ?? []);
  }
}

const omitOptional = (type: Type): Type => (type.kind === 'optional' ? type.inner : type);

interface JoinedField {
  readonly joiner: TypeJoiner;
  /** How many of the added types name this field. */
  typeCount: number;
}

/** Enums join only with enums. A struct and a map join to a map, unless a struct has rest fields. */
class ObjectJoiner implements MemberJoiner {
  private readonly firstType: Type;
  private readonly fields = new Map<string, JoinedField>();
  private typeCount = 0;
  /** The values of maps and of rest fields. */
  private rest: TypeJoiner | undefined = undefined;
  private hasStructWithRest = false;
  private readonly status: JoinStatus;

  constructor(firstType: Type, status: JoinStatus) {
    this.status = status;
    this.firstType = firstType;
  }

  add(type: Type): void {
    if ((type.kind === 'enum') !== (this.firstType.kind === 'enum')) throw createJoinError(this.firstType, type);
    this.typeCount++;
    const rest = type.kind === 'map' ? type.inner : (type as StructType).rest;
    if (rest) this.rest = (this.rest ?? new TypeJoiner(this.status)).add(rest);
    this.hasStructWithRest ||= type.kind === 'struct' && rest !== undefined;
    if (type.kind !== 'map') this.addFields(type.kind === 'struct' ? omitRest(type) : (type as EnumType));
    // In these cases `getType` has more to join, or rejects the number of names.
    const maxNameCount = this.rest ? 0 : type.kind === 'enum' ? MAX_VARIANTS : MAX_FIELDS;
    if (this.fields.size > maxNameCount) this.status.isInfallible = false;
  }

  private addFields({ names, types }: StructType | EnumType): void {
    for (const [index, name] of names.entries()) {
      const field = this.fields.get(name) ?? { joiner: new TypeJoiner(this.status), typeCount: 0 };
      this.fields.set(name, field);
      field.joiner.add(types[index]);
      field.typeCount++;
    }
  }

  getType(): Type {
    const names = [...this.fields.keys()];
    if (this.firstType.kind === 'enum') {
      return createNamedType(
        'enum',
        names,
        [...this.fields.values()].map(({ joiner }) => joiner.getType()),
      );
    }
    if (this.rest && !this.hasStructWithRest) return t.map(this.joinRest(new Set()));
    if (names.length + (this.rest ? 1 : 0) <= MAX_FIELDS) return this.joinStruct(names, this.rest?.getType());
    const commonNames = names
      .filter((name) => 2 * this.getField(name).typeCount > this.typeCount)
      .slice(0, MAX_FIELDS - 1);
    const rest = this.joinRest(new Set(commonNames));
    return commonNames.length > 0 ? this.joinStruct(commonNames, rest) : t.map(rest);
  }

  private getField(name: string): JoinedField {
    return this.fields.get(name) as JoinedField;
  }

  /** The type of the values under every key that is not in `keptNames`. */
  private joinRest(keptNames: ReadonlySet<string>): Type {
    const rest = new TypeJoiner().add(this.rest?.getType() ?? never);
    for (const [name, { joiner }] of this.fields) if (!keptNames.has(name)) rest.add(joiner.getType());
    return omitOptional(rest.getType());
  }

  /** A type that does not name a field may hold its key among its rest fields. */
  private joinStruct(names: string[], rest: Type | undefined): Type {
    const unnamed = this.rest?.getType() ?? never;
    const types = names.map((name) => {
      const { joiner, typeCount } = this.getField(name);
      return typeCount === this.typeCount ? joiner.getType() : t.optional(joinTypes(joiner.getType(), unnamed));
    });
    return createStruct(names, types, rest);
  }
}
