/** A static file server on the loopback interface, with range requests. */
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';

export interface FileServerOptions {
  /** The directory that is served at `/`. */
  readonly directory?: string;
  /** Contents by URL path, such as `/index.html`. They take precedence, and are looked up at each request. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** Added to every response. */
  readonly headers?: Readonly<Record<string, string>>;
}

export interface FileServer extends AsyncDisposable {
  /** Such as `http://127.0.0.1:40123`. */
  readonly origin: string;
  /** The path and body size of each successful response so far. */
  readonly responses: { readonly path: string; readonly byteLength: number }[];
}

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** `path` comes from a parsed URL, so it has no `..` segment. */
async function readContents(path: string, { directory, files }: FileServerOptions): Promise<Uint8Array | undefined> {
  const contents = files?.[path];
  if (contents !== undefined) return typeof contents === 'string' ? Buffer.from(contents) : contents;
  return directory === undefined ? undefined : readFile(join(directory, path)).catch(() => undefined);
}

/** Sets the status and the headers for the request's `Range`, and returns the body. */
function selectRange(contents: Uint8Array, request: IncomingMessage, response: ServerResponse): Uint8Array {
  const [match, first, last] = /^bytes=(\d*)-(\d*)$/.exec(request.headers.range ?? '') ?? [];
  if (!match) return contents;
  const { length } = contents;
  const start = first ? Number(first) : Math.max(0, length - Number(last));
  const end = first && last ? Math.min(length, Number(last) + 1) : length;
  response.statusCode = start < end ? 206 : 416;
  response.setHeader('content-range', `bytes ${start < end ? `${start}-${end - 1}` : '*'}/${length}`);
  return contents.subarray(start, end);
}

export async function startFileServer(options: FileServerOptions): Promise<FileServer> {
  const responses: FileServer['responses'] = [];
  const server = createServer(async (request, response) => {
    const path = new URL(`http://localhost${request.url}`).pathname.replace(/\/$/, '/index.html');
    const contents = await readContents(path, options);
    // Chromium logs a console error for a missing icon.
    if (!contents) return void response.writeHead(path === '/favicon.ico' ? 204 : 404).end();
    const body = selectRange(contents, request, response);
    responses.push({ path, byteLength: body.length });
    const contentType = CONTENT_TYPES[extname(path)] ?? 'application/octet-stream';
    const headers = { 'content-type': contentType, 'content-length': body.length, 'accept-ranges': 'bytes' };
    response.writeHead(response.statusCode, { ...headers, ...options.headers }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    responses,
    async [Symbol.asyncDispose]() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
