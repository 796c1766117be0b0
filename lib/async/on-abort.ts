/** Node warns of a leak when a signal has over ten listeners, and one signal may serve thousands of calls. */
const listeners = new WeakMap<AbortSignal, Set<() => void>>();

function notifyListeners(this: AbortSignal): void {
  for (const listener of listeners.get(this) ?? []) listener();
}

/** Returns a function that removes the listener. */
export function addAbortListener(signal: AbortSignal, listener: () => void): () => void {
  const signalListeners = listeners.get(signal) ?? new Set();
  listeners.set(signal, signalListeners.add(listener));
  signal.addEventListener('abort', notifyListeners);
  if (signal.aborted) listener();
  return () => {
    signalListeners.delete(listener);
    if (signalListeners.size === 0) signal.removeEventListener('abort', notifyListeners);
  };
}
