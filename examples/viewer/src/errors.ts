export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const isConnectionError = 'code' in error && error.code === 'ERR_HTTP' && !('status' in error && error.status);
  return isConnectionError
    ? `${error.message}. Check that the server is reachable, and that it allows cross-origin requests (CORS).`
    : error.message;
}
