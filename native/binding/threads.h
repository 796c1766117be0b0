// Shares work between the calling thread and the runtime's thread pool, while the caller waits. No JavaScript runs
// meanwhile, so no buffer can be detached or shrink.
#pragma once

#include <atomic>
#include <cstdlib>
#include <new>

#if defined(__linux__) || defined(__APPLE__)
#include <sched.h>
#endif

#include "binding/host.h"

namespace {

// A pool thread may start long after the call has returned, so this outlives the call. The job does not.
template <typename Job>
class SharedJob {
 public:
  static void run(napi_env env, size_t threadCount, Job& job) {
    void* const memory = malloc(sizeof(SharedJob));
    if (!memory) return job(0);
    SharedJob& shared = *new (memory) SharedJob(job);
    for (size_t i = 1; i < threadCount; i++) shared.queueWork(env);
    job(0);
    shared.waitForPoolThreads();
    shared.release();
  }

 private:
  struct Work {
    SharedJob* shared;
    napi_async_work handle;
  };

  static constexpr unsigned kClosed = 1u << 31;

  explicit SharedJob(Job& job) : job(job) {}

  // A failure only leaves more to the other threads.
  void queueWork(napi_env env) {
    const auto work = static_cast<Work*>(malloc(sizeof(Work)));
    if (!work) return;
    work->shared = this;
    napi_value name;
    if (napi_create_string_latin1(env, "lanepack", NAPI_AUTO_LENGTH, &name) != napi_ok ||
        napi_create_async_work(env, nullptr, name, execute, complete, work, &work->handle) != napi_ok) {
      return free(work);
    }
    referenceCount++;
    if (napi_queue_async_work(env, work->handle) != napi_ok) complete(env, napi_cancelled, work);
  }

  static void execute(napi_env, void* data) {
    SharedJob& shared = *static_cast<Work*>(data)->shared;
    if (const unsigned started = shared.startedCount++; started < kClosed) {
      shared.job(1 + started);
      shared.finishedCount++;
    }
  }

  static void complete(napi_env env, napi_status, void* data) {
    const auto work = static_cast<Work*>(data);
    napi_delete_async_work(env, work->handle);
    work->shared->release();
    free(work);
  }

  // Waits only for the threads that have started, each of which is in its last task.
  void waitForPoolThreads() {
    for (const unsigned started = startedCount.fetch_or(kClosed); finishedCount < started;) {
#if defined(__linux__) || defined(__APPLE__)
      sched_yield();
#endif
    }
  }

  void release() {
    if (--referenceCount == 0) free(this);
  }

  Job& job;
  std::atomic<unsigned> startedCount = 0, finishedCount = 0, referenceCount = 1;
};

// Calls job(0) on this thread, and job(i) on each of up to `threadCount - 1` others that start before that returns.
template <typename Job>
void runOnThreads(HostCall& host, size_t threadCount, Job& job) {
  if (threadCount == 1) return job(0);
  SharedJob<Job>::run(host.env, threadCount, job);
}

}  // namespace
