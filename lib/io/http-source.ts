import { formatValue } from '#platform';
import type { ByteSource } from './source.ts';

export interface HttpOptions {
  /** Sent with each request to an http(s) URL. */
  headers?: RequestInit['headers'];
  /** Aborts the requests in flight to an http(s) URL, and rejects all later ones. */
  signal?: AbortSignal;
}

export const isHttpUrl = (value: unknown): value is string | URL =>
  (typeof value === 'string' || value instanceof URL) && /^https?:\/\//i.test(`${value}`);

/** What distinguishes one version of a file from another. A server may omit all but the size. */
type Version = Record<'size' | 'ETag' | 'Last-Modified', string | null>;

/** The errors of `Headers` quote the value, which may be a secret. */
function createHeaders(init: HttpOptions['headers'], { username, password }: URL): Headers {
  let headers: Headers;
  try {
    headers = new Headers(init);
  } catch {
    throw new TypeError('headers must be a Headers, an object or an Array of pairs, with valid HTTP names and values');
  }
  if ((username || password) && !headers.has('authorization'))
    headers.set('authorization', `Basic ${btoa(unescape(`${username}:${password}`))}`);
  return headers;
}

/** The error of `fetch` says only that it failed. Its causes may hold the URL, so only a message is kept. */
function describeFailure(error: unknown): string {
  const { cause, message, code } = error as Error & { code?: string };
  return cause instanceof Error ? describeFailure(cause) : message || `${code}`;
}

/** A file on a server that supports range requests. Every response must be of the same version of it. */
export class HttpSource implements ByteSource {
  byteLength = 0;
  /** The URL without its credentials and its query, for error messages. */
  readonly name: string;
  #version: Version | undefined = undefined;
  readonly #url: URL;
  readonly #headers: Headers;
  readonly #closeController = new AbortController();
  readonly #signal: AbortSignal;

  private constructor(from: string | URL, { headers, signal }: HttpOptions) {
    const url = URL.parse(`${from}`);
    if (!url) throw new TypeError('The http(s) URL is not valid');
    if (signal !== undefined && !(signal instanceof AbortSignal))
      throw new TypeError(`signal must be an AbortSignal, not ${formatValue(signal)}`);
    this.#headers = createHeaders(headers, url);
    this.#url = Object.assign(url, { username: '', password: '' });
    this.#signal = AbortSignal.any([this.#closeController.signal, ...(signal ? [signal] : [])]);
    this.name = url.origin + url.pathname;
  }

  /**
   * Asks for two bytes to learn the size. A presigned URL does not allow HEAD, and Vite's server answers `bytes=0-0` with
   * the whole file.
   */
  static async open(from: string | URL, options: HttpOptions): Promise<HttpSource> {
    const source = new HttpSource(from, options);
    await source.#fetchRange(0, 2);
    return source;
  }

  /** Gives fewer than `length` bytes only at the end of the file. */
  async read(offset: number, length: number): Promise<Uint8Array> {
    const end = Math.min(offset + length, this.byteLength);
    return offset < end ? this.#fetchRange(offset, end) : new Uint8Array(0);
  }

  async close(): Promise<void> {
    this.#closeController.abort(new TypeError('The file is closed'));
  }

  async #fetchRange(start: number, end: number): Promise<Uint8Array> {
    const headers = new Headers(this.#headers);
    headers.set('range', `bytes=${start}-${end - 1}`);
    const response = await this.#awaitNetwork(fetch(this.#url, { headers, signal: this.#signal }));
    const body = response.body?.getReader();
    try {
      this.#checkVersion(response);
      if (this.byteLength === 0) return new Uint8Array(0);
      const rangeEnd = Math.min(end, this.byteLength);
      this.#checkRange(response, start, rangeEnd);
      return await this.#readBody(body, rangeEnd - start);
    } finally {
      // An unread body may be of any size.
      body?.cancel().catch(() => {});
    }
  }

  async #awaitNetwork<T>(operation: Promise<T>): Promise<T> {
    try {
      return await operation;
    } catch (error) {
      this.#signal.throwIfAborted();
      throw this.#createError(`the connection failed (${describeFailure(error)})`);
    }
  }

  /** The first response sets the version and `byteLength`. */
  #checkVersion({ status, headers }: Response): void {
    if (status === 200 && headers.get('content-length') !== `${this.byteLength}`) throw this.#createIgnoredRangeError();
    if (status !== 200 && status !== 206 && status !== 416)
      throw this.#createError(`the status is ${status}, expected 206`, { status });
    const size = status === 200 ? `${this.byteLength}` : headers.get('content-range')?.match(/\/(\d{1,15})$/)?.[1];
    if (size === undefined)
      throw this.#createError(`the response with status ${status} has no Content-Range with the size of the file`);
    const etag = headers.get('etag');
    const version: Version = { size, ETag: etag, 'Last-Modified': etag ? null : headers.get('last-modified') };
    this.#version ??= version;
    this.byteLength = Number(this.#version.size);
    for (const [name, expected] of Object.entries(this.#version)) {
      const actual = version[name as keyof Version];
      if (actual === null || expected === null || actual === expected) continue;
      const problem = `the file has changed since it was opened: its ${name} is ${actual}, expected ${expected}`;
      throw this.#createError(problem, { code: 'ESTALE' });
    }
  }

  #checkRange({ status, headers }: Response, start: number, end: number): void {
    const encoding = headers.get('content-encoding') ?? 'identity';
    if (encoding !== 'identity') throw this.#createError(`the Content-Encoding is ${encoding}, expected identity`);
    // A server may answer a request for the whole file with the status 200.
    if (status === 200 && end - start === this.byteLength) return;
    if (status === 200) throw this.#createIgnoredRangeError();
    const [actual, expected] = [headers.get('content-range'), `bytes ${start}-${end - 1}/${this.byteLength}`];
    if (actual !== expected) throw this.#createError(`the Content-Range is ${actual}, expected ${expected}`);
  }

  async #readBody(body: ReadableStreamDefaultReader<Uint8Array> | undefined, length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(length);
    let filled = 0;
    while (body) {
      const { value: part } = await this.#awaitNetwork(body.read());
      if (!part) break;
      if (part.length > length - filled)
        throw this.#createError(`the body has more than the ${length} bytes requested`);
      bytes.set(part, filled);
      filled += part.length;
    }
    if (filled === length) return bytes;
    throw this.#createError(`the body ended after ${filled} bytes, expected ${length}`);
  }

  #createIgnoredRangeError(): Error {
    return this.#createError(
      'the server does not support range requests (the status is 200, expected 206); pass the body of a fetch to readBatches instead',
      { status: 200 },
    );
  }

  #createError(problem: string, properties?: { code?: string; status?: number }): Error {
    return Object.assign(new Error(`Cannot read ${this.name}: ${problem}`), { code: 'ERR_HTTP', ...properties });
  }
}
