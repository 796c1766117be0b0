// Opens and locks a file for append, whatever its layout.

import { LockedFile } from '#platform';
import { Span } from '../../addon/span.ts';
import { decodeSlotsOffset, encodeSlotsOffset, serializeSlot } from '../../serde/append/commit.ts';
import { LogEncoder } from '../../serde/append/log-encoder.ts';
import type { PagePointer } from '../../serde/append/page.ts';
import { readInt32At } from '../../serde/byte-reader.ts';
import { toBytes } from '../../serde/byte-writer.ts';
import type { ColumnDescriptor } from '../../serde/descriptor.ts';
import {
  createAppendSignature,
  hasAppendSignature,
  LAYOUT_OFFSET,
  Layout,
  readSlotsCode,
  SIGNATURE_BYTES,
} from '../../serde/frame.ts';
import { fetchPlainFooter } from '../footer.ts';
import { CheckedSource } from '../source.ts';
import { LogFile } from './log-file.ts';
import { fetchSnapshot } from './snapshot-footer.ts';

export interface OpenLog {
  readonly descriptor: ColumnDescriptor;
  readonly encoder: LogEncoder;
  readonly file: LogFile;
  /** Converts or repairs the file, before the first write to it. */
  prepare(): Promise<void>;
}

function serializeEmptyFile(descriptor: ColumnDescriptor): Uint8Array {
  const encoder = LogEncoder.create(SIGNATURE_BYTES, []);
  // The `gpu` edition has no type for a column without rows. The first flush records it.
  const edition = descriptor.edition === 'gpu' && descriptor.type.kind === 'never' ? 'core' : descriptor.edition;
  const slot = serializeSlot(encoder.createCommit({ ...descriptor, edition }, true));
  const signature = createAppendSignature(Layout.appendable, encodeSlotsOffset(SIGNATURE_BYTES));
  return toBytes([signature, slot, slot, encoder.takeBytes().bytes].map((part) => Span.of(part)));
}

/** The footer or the only frame of the plain file becomes the first page of the index. */
async function openPlainLog(lockedFile: LockedFile, source: CheckedSource, end: number): Promise<OpenLog> {
  const { descriptor, rowCount, offset } = await fetchPlainFooter(source, end, undefined);
  const checksum = readInt32At(await source.read(end - 4, 4), 0);
  const page: PagePointer = { height: 0, rowCount, start: SIGNATURE_BYTES, offset, end, checksum };
  const slotsCode = encodeSlotsOffset(end);
  const encoder = LogEncoder.create(decodeSlotsOffset(slotsCode), rowCount > 0 ? [page] : []);
  const commit = encoder.createCommit(descriptor, true);
  const root = encoder.takeBytes();
  const file = new LogFile(lockedFile, slotsCode);
  return { descriptor, encoder, file, prepare: () => file.convert(end, root, commit) };
}

/** A part of `emptyFile` would be a truncated file, which the next writer refuses. */
async function initializeFile(lockedFile: LockedFile, emptyFile: Uint8Array): Promise<void> {
  try {
    await lockedFile.write(emptyFile, 0);
    await lockedFile.sync();
  } catch (error) {
    await lockedFile.setByteLength(0).catch(() => {});
    throw error;
  }
}

async function readLog(lockedFile: LockedFile, emptyFile: Uint8Array): Promise<OpenLog> {
  if (lockedFile.byteLength === 0) await initializeFile(lockedFile, emptyFile);
  const byteLength = lockedFile.byteLength || emptyFile.length;
  const source = new CheckedSource({ byteLength, read: (offset, length) => lockedFile.read(offset, length) });
  const signature = await lockedFile.read(0, SIGNATURE_BYTES);
  const snapshot = hasAppendSignature(signature) ? await fetchSnapshot(source, signature, undefined) : byteLength;
  if (typeof snapshot === 'number') return openPlainLog(lockedFile, source, snapshot);
  const file = new LogFile(lockedFile, readSlotsCode(signature));
  const prepare = () => file.repair(snapshot, signature[LAYOUT_OFFSET]);
  return { descriptor: snapshot.descriptor, encoder: LogEncoder.resume(snapshot), file, prepare };
}

/** A file that is absent or has no bytes gets `descriptor`. Any other is unchanged until `prepare` is called. */
export async function openLog(path: string, descriptor: ColumnDescriptor, mode: number | undefined): Promise<OpenLog> {
  const emptyFile = serializeEmptyFile(descriptor);
  const lockedFile = await LockedFile.acquire(path, emptyFile, mode);
  try {
    return await readLog(lockedFile, emptyFile);
  } catch (error) {
    await lockedFile.close();
    throw error;
  }
}
