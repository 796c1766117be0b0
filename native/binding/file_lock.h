// An advisory lock on an open file. The system releases it when the file is closed, however its process ends.
#pragma once

#if defined(_WIN32)
#define NOMINMAX
#define WIN32_LEAN_AND_MEAN
#include <uv.h>
#else
#include <sys/file.h>

#include <cerrno>
#endif

#include "binding/call.h"

namespace {

// lib/platform/node/addon.ts has the same values.
enum class LockResult { kAcquired, kHeldByAnother, kUnsupported };

#if defined(_WIN32)

// A Windows lock blocks reads of its range, so this one covers a byte that no file has.
LockResult tryLock(int descriptor, bool isExclusive) {
  OVERLAPPED range = {};
  range.OffsetHigh = 0x7FFFFFFF;
  const DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (isExclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0);
  if (LockFileEx(uv_get_osfhandle(descriptor), flags, 0, 1, 0, &range)) return LockResult::kAcquired;
  return GetLastError() == ERROR_LOCK_VIOLATION ? LockResult::kHeldByAnother : LockResult::kUnsupported;
}

#else

// Unlike a POSIX record lock, this one belongs to the open file, so it also excludes the same process.
LockResult tryLock(int descriptor, bool isExclusive) {
  if (flock(descriptor, LOCK_NB | (isExclusive ? LOCK_EX : LOCK_SH)) == 0) return LockResult::kAcquired;
  return errno == EWOULDBLOCK ? LockResult::kHeldByAnother : LockResult::kUnsupported;
}

#endif

namespace op {

void tryLockFile(Call& call) {
  const int descriptor = int(call.readInteger());
  const bool isExclusive = call.readFlag();
  if (!call.failed) call.setResult(int(tryLock(descriptor, isExclusive)));
}

}  // namespace op
}  // namespace
