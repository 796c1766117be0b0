/** A field's references may have references, but theirs may not. */
export const MAX_REFERENCE_DEPTH = 2;

type Edges = Map<number, Set<number>>;

function getLongestPath(edges: Edges, fieldIndex: number): number {
  let length = 0;
  for (const next of edges.get(fieldIndex) ?? []) length = Math.max(length, 1 + getLongestPath(edges, next));
  return length;
}

/** Which fields of a row group refer to which. */
export class ReferenceGraph {
  private readonly references: Edges = new Map();
  private readonly dependents: Edges = new Map();

  /** A cycle would make a path of at least 3 here, so it needs no check of its own. */
  allowsEdge(fieldIndex: number, referenceIndex: number): boolean {
    const depth = getLongestPath(this.dependents, fieldIndex) + 1 + getLongestPath(this.references, referenceIndex);
    return depth <= MAX_REFERENCE_DEPTH;
  }

  addEdge(fieldIndex: number, referenceIndex: number): void {
    this.references.getOrInsertComputed(fieldIndex, () => new Set()).add(referenceIndex);
    this.dependents.getOrInsertComputed(referenceIndex, () => new Set()).add(fieldIndex);
  }

  /** In ascending order. */
  getReferences(fieldIndex: number): number[] {
    return [...(this.references.get(fieldIndex) ?? [])].sort((a, b) => a - b);
  }
}
