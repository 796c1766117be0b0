import { getCoreCount } from '#platform';
import { IdleCache } from '../addon/idle-cache.ts';
import { SharedArena } from './shared-memory.ts';
import type { AsyncSteps } from './steps.ts';

/** Two for the tasks of each worker. With a worker for each core, the calling thread is waiting and needs none. */
const ARENAS_PER_CORE = 2;

/** A fixed number of arenas for all calls, which bounds their shared memory and the workers' queues. */
export class ArenaPool {
  readonly capacity = ARENAS_PER_CORE * getCoreCount();
  private readonly freeArenas = new IdleCache<SharedArena[]>();
  private readonly waiters = new Set<(arena: SharedArena) => void>();
  private acquiredCount = 0;

  get hasFree(): boolean {
    return this.acquiredCount < this.capacity;
  }

  get isIdle(): boolean {
    return this.acquiredCount === 0;
  }

  /** A call that holds an arena must not wait for another, which could deadlock. */
  *acquire(): AsyncSteps<SharedArena> {
    if (!this.hasFree) return yield* this.waitForArena();
    this.acquiredCount++;
    return this.getFreeArenas().pop() ?? new SharedArena();
  }

  release(arena: SharedArena): void {
    arena.reset();
    const [waiter] = this.waiters;
    if (waiter) {
      this.waiters.delete(waiter);
      waiter(arena);
    } else {
      this.getFreeArenas().push(arena);
      this.acquiredCount--;
    }
  }

  private getFreeArenas(): SharedArena[] {
    return this.freeArenas.put(this.freeArenas.take() ?? []);
  }

  private *waitForArena(): AsyncSteps<SharedArena> {
    let arena: SharedArena | undefined;
    const granted = new Promise<SharedArena>((resolve) => this.waiters.add(resolve));
    try {
      yield granted.then((grantedArena) => (arena = grantedArena));
    } catch (error) {
      granted.then((unusedArena) => this.release(unusedArena));
      throw error;
    }
    return arena as SharedArena;
  }
}

let arenaPool: ArenaPool | undefined;

export function getArenaPool(): ArenaPool {
  arenaPool ??= new ArenaPool();
  return arenaPool;
}
