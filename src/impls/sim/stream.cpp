// Work is put off for as long as the contract allows, so that a missing wait gives a wrong result.
#include "impls/sim/stream.hpp"
#include "impls/gpu/driver.hpp"

#include <climits>
#include <cstring>
#include <deque>
#include <mutex>
#include <string>

namespace graft
{
namespace
{

// A real card's queue is finite too.
constexpr size_t maxQueued = 1024;

std::mutex                        queueLock;
std::deque<std::function<void()>> queue;
uint64_t                          finished; // tasks so far
std::string                       fault;    // of a kernel, until a wait reports it

uint64_t submitted()
{
  return finished + queue.size();
}

void runOldest()
{
  queue.front()();
  queue.pop_front();
  finished++;
}

GraftStatus runUntil(uint64_t count)
{
  while (finished < count) runOldest();
  if (fault.empty()) return GRAFT_OK;
  const GraftStatus status = fail(GRAFT_FAILED, "a kernel was stopped by %s", fault.c_str());

  fault.clear();
  return status;
}

GraftStatus checkRange(const char *action, const void *pointer, size_t bytes)
{
  if (sim::isReachable(pointer, bytes)) return GRAFT_OK;
  return fail(GRAFT_FAILED, "cannot %s %zu bytes that are not within one allocation of device or pinned memory", action, bytes);
}

} // namespace

void sim::enqueue(std::function<void()> task)
{
  const std::lock_guard<std::mutex> guard(queueLock);

  if (queue.size() == maxQueued) runOldest();
  queue.push_back(std::move(task));
}

GraftStatus sim::launch(const LaunchShape &shape, Kernel kernel)
{
  if (shape.blocks == 0 || shape.blocks > INT_MAX) return fail(GRAFT_FAILED, "cannot launch a kernel on %zu blocks", shape.blocks);
  if (shape.threads < 1 || shape.threads > maxThreads)
    return fail(GRAFT_FAILED, "cannot launch a kernel with %d threads in a block: the card allows 1 to %d", shape.threads, maxThreads);
  if (waveWidth == 64 && shape.blocks * shape.threads > UINT32_MAX)
    return fail(GRAFT_FAILED, "cannot launch a kernel on %zu threads: AMD cards count them in 32 bits", shape.blocks * shape.threads);
  if (shape.sharedBytes > maxSharedBytes)
    return fail(GRAFT_FAILED, "cannot launch a kernel with %zu bytes of shared memory: the card has %zu", shape.sharedBytes,
                maxSharedBytes);
  enqueue([shape, body = std::move(kernel)] {
    const char *cause = fault.empty() ? run(shape, body) : nullptr;

    if (cause) fault = cause;
  });
  return GRAFT_OK;
}

GraftStatus driver::copy(void *to, const void *from, size_t bytes)
{
  GraftTry(checkRange("copy to", to, bytes));
  GraftTry(checkRange("copy from", from, bytes));
  if (uintptr_t(to) - uintptr_t(from) < bytes || uintptr_t(from) - uintptr_t(to) < bytes)
    return fail(GRAFT_FAILED, "cannot copy between ranges that overlap");
  sim::enqueue([=] { memcpy(to, from, bytes); });
  return GRAFT_OK;
}

GraftStatus driver::setBytes(void *to, int value, size_t bytes)
{
  GraftTry(checkRange("set", to, bytes));
  sim::enqueue([=] { memset(to, value, bytes); });
  return GRAFT_OK;
}

// An event is the count of tasks that came before it.
GraftStatus driver::createEvent(Event *event)
{
  *event = new uint64_t(0);
  return GRAFT_OK;
}

void driver::destroyEvent(Event event)
{
  delete static_cast<uint64_t *>(event);
}

GraftStatus driver::record(Event event)
{
  const std::lock_guard<std::mutex> guard(queueLock);

  *static_cast<uint64_t *>(event) = submitted();
  return GRAFT_OK;
}

GraftStatus driver::waitFor(Event event)
{
  const std::lock_guard<std::mutex> guard(queueLock);

  return runUntil(*static_cast<uint64_t *>(event));
}

GraftStatus driver::wait()
{
  const std::lock_guard<std::mutex> guard(queueLock);

  return runUntil(submitted());
}

// Each query lets one task run, so polling stops at the kernel that it waits for.
GraftStatus driver::query(bool *idle)
{
  const std::lock_guard<std::mutex> guard(queueLock);

  *idle = queue.empty();
  return runUntil(*idle ? finished : finished + 1);
}

void *driver::stream()
{
  return nullptr;
}

} // namespace graft
