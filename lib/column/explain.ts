import { sumLengths } from '../arrays/concat.ts';
import type { EncodingNode } from '../serde/chunk-parser.ts';
import { formatCount } from '../types/format-count.ts';
import { getChunkFields, type Type } from '../types/type.ts';
import type { RowGroupSlice } from './slices.ts';

const describeSlices = (slices: readonly RowGroupSlice[]): EncodingNode[] =>
  slices.flatMap(({ view }) => {
    const { type, chunks } = view.rowGroup;
    const { names } = getChunkFields(type);
    const visibleChunks = new Set(view.chunks);
    return chunks.flatMap((chunk, i) => (visibleChunks.has(chunk) ? chunk.describeEncodings(names[i]) : []));
  });

/** Each id once, parents before their children. */
export function getEncodingIds(slices: readonly RowGroupSlice[]): string[] {
  const ids = new Set<string>();
  const visitNode = ({ id, children }: EncodingNode): void => {
    ids.add(id);
    children.forEach(visitNode);
  };
  describeSlices(slices).forEach(visitNode);
  return [...ids];
}

/** The nodes of all row groups that have one name and one id, below parents that do too. */
export interface EncodingSummary {
  readonly name: string;
  readonly id: string;
  /** The number of row groups. The name is a key of `lanepack inspect --json`. */
  readonly groups: number;
  readonly length: number;
  readonly byteLength: number;
  readonly children: EncodingSummary[];
}

export function mergeEncodingNodes(allNodes: readonly (EncodingNode | EncodingSummary)[]): EncodingSummary[] {
  return Array.from(Map.groupBy(allNodes, ({ id, name }) => `${id} ${name}`).values(), (nodes) => ({
    name: nodes[0].name,
    id: nodes[0].id,
    groups: nodes.reduce((total, node) => total + ('groups' in node ? node.groups : 1), 0),
    length: sumLengths(nodes),
    byteLength: nodes.reduce((total, { byteLength }) => total + byteLength, 0),
    children: mergeEncodingNodes(nodes.flatMap(({ children }) => children)),
  }));
}

export const summarizeEncodings = (slices: readonly RowGroupSlice[]): EncodingSummary[] =>
  mergeEncodingNodes(describeSlices(slices));

export function explainEncodings(type: Type, length: number, slices: readonly RowGroupSlice[]): string {
  const lines = [`${type.name}: ${formatCount(length, 'row')} in ${formatCount(slices.length, 'group')}`];
  const addLines = (node: EncodingSummary, indent: string): void => {
    const bitsPerValue = ((8 * node.byteLength) / node.length).toFixed(2);
    const scope = node.groups < slices.length ? `, in ${formatCount(node.groups, 'group')}` : '';
    const size = `${formatCount(node.byteLength, 'byte')} for ${formatCount(node.length, 'value')}, ${bitsPerValue} bits each`;
    lines.push(`${indent}${node.name}: ${node.id} (${size}${scope})`);
    for (const child of node.children) addLines(child, `${indent}  `);
  };
  for (const node of summarizeEncodings(slices)) addLines(node, '  ');
  return lines.join('\n');
}
