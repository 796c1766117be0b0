import type { BrowserContext } from '../harness/chromium.ts';
import type { Metrics } from '../harness/metrics.ts';
import { measureTimes, type TimedTask } from '../harness/timing.ts';
import { openTaskPage, type TaskPage } from './task-page.ts';

type LanepackTasks = typeof import('./lanepack-tasks.ts');
type PeerTasks = typeof import('../peers/browser-tasks.ts');

/** Each page has its own heap and its own instance of the libraries. */
export interface Pages extends AsyncDisposable {
  readonly lanepack: TaskPage<LanepackTasks>;
  /** Its Content-Security-Policy forbids generated code. */
  readonly csp: TaskPage<LanepackTasks>;
  readonly peers: TaskPage<PeerTasks> | undefined;
}

const LANEPACK_TASKS_PATH = 'bench/browser/lanepack-tasks.ts';
const CSP_HEADERS = { 'content-security-policy': "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };

export async function openPages(context: BrowserContext, hasPeers: boolean): Promise<Pages> {
  await using stack = new AsyncDisposableStack();
  const lanepack = stack.use(await openTaskPage<LanepackTasks>(context, LANEPACK_TASKS_PATH));
  const csp = stack.use(await openTaskPage<LanepackTasks>(context, LANEPACK_TASKS_PATH, CSP_HEADERS));
  const peers = hasPeers
    ? stack.use(await openTaskPage<PeerTasks>(context, 'bench/peers/browser-tasks.ts'))
    : undefined;
  const openedPages = stack.move();
  return { lanepack, csp, peers, [Symbol.asyncDispose]: () => openedPages.disposeAsync() };
}

/** Several times the round trip to the page, during which its core is idle. */
const BATCH_SECONDS = 0.012;

/** As `measureTimes`, but tasks named `name/variant` give one time under `name`: that of the fastest. */
export async function measureFastestVariants(
  tasks: Record<string, TimedTask>,
  minDurationSeconds: number,
): Promise<Metrics> {
  const times = Object.entries(await measureTimes(tasks, minDurationSeconds, BATCH_SECONDS));
  const variants = Map.groupBy(times, ([name]) => name.split('/')[0]);
  return Object.fromEntries(
    variants.entries().map(([name, entries]) => [name, Math.min(...entries.map(([, seconds]) => seconds))]),
  );
}
