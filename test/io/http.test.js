import { once } from 'node:events';
import { createServer } from 'node:http';
import { inspect } from 'node:util';
import { compress } from 'lanepack';
import { openFile, readBatches } from 'lanepack/io';
import { expect, onTestFinished, test } from 'vitest';
import { collectRows } from './support.js';

const createRows = (shift) => Array.from({ length: 3000 }, (_, id) => ({ id, value: (id * 7919 + shift) % 1024 }));
const rows = createRows(0);
const [bytes, otherBytes] = [rows, createRows(1)].map((values) => compress(values, { level: 'fast' }));

function sendRange(request, response, file, headers = {}, sendBody = (body) => response.end(body)) {
  const [start, last] = request.headers.range.match(/\d+/g).map(Number);
  if (start >= file.length) return response.writeHead(416, { 'content-range': `bytes */${file.length}` }).end();
  const end = Math.min(last + 1, file.length);
  response.writeHead(206, { 'content-range': `bytes ${start}-${end - 1}/${file.length}`, ...headers });
  sendBody(file.subarray(start, end));
}

/** The test may replace `respond` at any time. The URL has credentials and a query. */
async function startServer(respond = (request, response) => sendRange(request, response, bytes)) {
  const state = { respond, requests: [] };
  const server = createServer((request, response) => {
    state.requests.push(request);
    state.respond(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(state, { url: `http://me:secret%40@127.0.0.1:${server.address().port}/a.lpk?token=secret` });
}

async function expectFailure(promise, message, code = 'ERR_HTTP') {
  const error = await promise.catch((thrown) => thrown);
  expect(error).toMatchObject({ code, message: expect.stringContaining(message) });
  expect(inspect(error, { depth: 9 })).not.toContain('secret');
}

test('a URL is read with range requests, its credentials and the headers', async () => {
  const { url, requests } = await startServer();
  await using file = await openFile(new URL(url), { headers: { 'x-tenant': 'a' } });
  expect((await file.read({ where: [['id', '<', 5]] })).toArray()).toEqual(rows.slice(0, 5));
  for (const request of requests) {
    expect(request.url).toBe('/a.lpk?token=secret');
    expect(request.headers).toMatchObject({ 'x-tenant': 'a', authorization: `Basic ${btoa('me:secret@')}` });
  }
  expect(await collectRows(readBatches(url))).toEqual(rows);
});

test('a Blob is read', async () => {
  await using file = await openFile(new Blob([bytes]));
  expect((await file.read({ start: 2998 })).toArray()).toEqual(rows.slice(2998));
  expect(await collectRows(readBatches(new Blob([bytes])))).toEqual(rows);
  await expect(openFile(new Blob([bytes.subarray(0, -1)]))).rejects.toMatchObject({ code: 'ERR_CORRUPT' });
});

function sendForever(response) {
  const sendMore = () => response.destroyed || response.write(bytes, () => setImmediate(sendMore));
  sendMore();
}

const withBody = (sendBody) => (request, response) =>
  sendRange(request, response, bytes, {}, (body) => sendBody(response, body));

test.each([
  ['does not support range requests', (_, response) => response.end(bytes)],
  ['does not support range requests', (_, response) => sendForever(response)],
  ['status is 403', (_, response) => response.writeHead(403).end()],
  ['no Content-Range', (_, response) => response.writeHead(206).end()],
  ['Content-Range is bytes 1-2', (q, r) => sendRange(q, r, bytes, { 'content-range': `bytes 1-2/${bytes.length}` })],
  [
    'Content-Encoding is other',
    (request, response) => sendRange(request, response, bytes, { 'content-encoding': 'other' }),
  ],
  ['body has more than', withBody(sendForever)],
  ['body ended after', withBody((response, body) => response.end(body.subarray(1)))],
  ['connection failed', withBody((response, body) => response.write(body.subarray(1), () => response.destroy()))],
  ['connection failed', (_, response) => response.destroy()],
  ['connection failed', (_, response) => response.writeHead(302, { location: 'http://[' }).end()],
])('a faulty server (%#) gives the error: %s', async (message, respondWrongly) => {
  const server = await startServer();
  const { respond, url } = server;
  await using file = await openFile(url);
  server.respond = respondWrongly;
  await expectFailure(file.read(), message);
  await expectFailure(openFile(url), message);
  server.respond = respond;
  expect((await file.read()).toArray()).toEqual(rows);
});

test.each([
  ['ETag', otherBytes, (version) => ({ etag: `"${version}"` }), 'ESTALE'],
  ['Last-Modified', otherBytes, (version) => ({ 'last-modified': new Date(1000 * version).toUTCString() }), 'ESTALE'],
  ['size', otherBytes.subarray(0, 9), () => ({}), 'ESTALE'],
  ['checksum', otherBytes, () => ({}), 'ERR_CORRUPT'],
])('a file that changes is detected by its %s', async (name, changedBytes, getHeaders, code) => {
  const server = await startServer((request, response) => sendRange(request, response, bytes, getHeaders(1)));
  await using file = await openFile(server.url);
  server.respond = (request, response) => sendRange(request, response, changedBytes, getHeaders(2));
  await expectFailure(file.read(), 'has changed since it was opened', code);
  await expectFailure(file.read(), name, code);
});

test('an empty file is corrupt', async () => {
  const { url } = await startServer((request, response) => sendRange(request, response, new Uint8Array(0)));
  await expectFailure(openFile(url), 'truncated', 'ERR_CORRUPT');
});

test.each([
  ['the signal', (_, controller) => controller.abort(new Error('cancelled')), 'cancelled'],
  ['close', (file) => file.close(), 'The file is closed'],
])('%s aborts a request in flight', async (_, abort, message) => {
  const server = await startServer();
  const controller = new AbortController();
  await using file = await openFile(server.url, { signal: controller.signal });
  server.respond = () => abort(file, controller);
  await expect(file.read()).rejects.toThrow(message);
  await expect(file.read()).rejects.toThrow(message);
});

test('invalid options are named, without their secrets', async () => {
  const { url } = await startServer();
  await expect(openFile(url, { headers: { authorization: 'secret\0' } })).rejects.toThrow(/^headers must(?!.*secret)/);
  await expect(openFile(url, { signal: 1 })).rejects.toThrow('signal must be an AbortSignal');
  await expect(openFile('http://me:secret@')).rejects.toThrow(/^The http\(s\) URL is not valid$/);
  await expect(openFile(new Blob([bytes]), { headers: {} })).rejects.toThrow('requires an http(s) URL');
});
