/** Tasks that run in a page of Chromium, and that `measureTimes` interleaves with tasks in this process. */
import { type BrowserContext, type Page, startFileServer } from '../harness/chromium.ts';
import type { TimedTask } from '../harness/task.ts';
import { bundleForBrowser } from './bundle.ts';

type Tasks = Record<string, TimedTask>;
type TaskFactory = (...inputs: Uint8Array[]) => Tasks | Promise<Tasks>;

/** The tasks' inputs are freed at the end of the `using` scope. */
export interface PageTasks extends AsyncDisposable {
  readonly tasks: Tasks;
}

export interface TaskPage<Module> extends AsyncDisposable {
  /** Calls an export of the page's module with `inputs`, of which strings arrive as UTF-8. */
  createTasks(factoryName: keyof Module & string, ...inputs: (Uint8Array | string)[]): Promise<PageTasks>;
}

/** Cross-origin isolation raises the resolution of `performance.now()` from 100 to 5 microseconds. */
export const ISOLATION_HEADERS = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

/** Runs in the page. */
async function callFactory([moduleUrl, factoryName, ...inputUrls]: string[]): Promise<Tasks> {
  const factory: TaskFactory = (await import(moduleUrl))[factoryName];
  return factory(...(await Array.fromAsync(inputUrls, async (url) => (await fetch(url)).bytes())));
}

/** Runs in the page. Code that DevTools calls is exempt from the Content-Security-Policy until the next task. */
async function runTask(tasks: Tasks, [name, callCount]: readonly [string, number?]): Promise<number> {
  await new Promise((resolve) => setTimeout(resolve));
  return callCount === undefined ? tasks[name].verify().then(() => 0) : tasks[name].time(callCount);
}

async function createPageTasks(page: Page, factoryArguments: string[]): Promise<PageTasks> {
  const handle = await page.evaluateHandle(callFactory, factoryArguments);
  const names = await handle.evaluate((tasks) => Object.keys(tasks));
  const createProxy = (name: string): TimedTask => ({
    verify: async () => void (await handle.evaluate(runTask, [name] as const)),
    time: (callCount) => handle.evaluate(runTask, [name, callCount] as const),
  });
  return {
    tasks: Object.fromEntries(names.map((name) => [name, createProxy(name)])),
    [Symbol.asyncDispose]: () => handle.dispose(),
  };
}

/** Opens a page with the bundle of `modulePath`, whose exports create tasks. `headers` are those of the page. */
export async function openTaskPage<Module>(
  context: BrowserContext,
  modulePath: string,
  headers: Record<string, string> = {},
): Promise<TaskPage<Module>> {
  const bundle = await bundleForBrowser({ entryPoints: [modulePath], loader: { '.wasm': 'base64' } });
  const files: Record<string, string | Uint8Array> = { '/index.html': '', '/tasks.js': bundle };
  const server = await startFileServer({ files, headers: { ...ISOLATION_HEADERS, ...headers } });
  const page = await context.newPage();
  await page.goto(server.origin);
  return {
    createTasks(factoryName, ...inputs) {
      const inputFiles = Object.fromEntries(inputs.map((input, index) => [`/input-${index}`, input]));
      Object.assign(files, inputFiles);
      return createPageTasks(page, ['/tasks.js', factoryName, ...Object.keys(inputFiles)]);
    },
    async [Symbol.asyncDispose]() {
      await page.close();
      await server[Symbol.asyncDispose]();
    },
  };
}
