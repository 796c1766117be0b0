// Both backends of `#platform` export the same names, and the web's functions fit the types of Node's.
import type * as node from '../../lib/platform/node.ts';
import type * as web from '../../lib/platform/web.ts';

/** Without what only the modules of that backend import from each other. */
type Node = Omit<
  typeof node,
  'createBusyError' | 'createIfAbsent' | 'createRandomName' | 'getSelectedIsa' | 'syncParentDirectory'
>;
type Web = typeof web;

/** On the web these only throw, so they have none of the members of an instance. */
type FileClassName = 'FileReader' | 'FileDestination' | 'LockedFile' | 'UnlinkedFile';
/** Each backend has its own private members, or its own declaration of the same symbol. */
type NominalName = 'StreamDestination' | 'INSPECT';

type ExpectNever<_Names extends never> = true;

export type MissingNames = ExpectNever<Exclude<keyof Node, keyof Web>>;
export type ExtraNames = ExpectNever<Exclude<keyof Web, keyof Node>>;
export type IncompatibleNames = ExpectNever<
  { [Name in keyof Node]: Web[Name] extends Node[Name] ? never : Name }[Exclude<
    keyof Node,
    FileClassName | NominalName
  >]
>;
