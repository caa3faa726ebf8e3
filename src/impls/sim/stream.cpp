// Work is put off for as long as the contract allows, and of the work that a wait needs, the newest runs first if it may. So a missing
// wait, or a missing dependency between streams, gives a wrong result.
#include "impls/sim/stream.hpp"
#include "impls/gpu/driver.hpp"

#include <array>
#include <climits>
#include <cstring>
#include <deque>
#include <mutex>
#include <random>
#include <string>

// A place in a stream: the count of its tasks that come before.
struct GraftOpaqueEvent {
  int      stream = 0;
  uint64_t count  = 0;
};

namespace graft
{
namespace
{

// A real card's queue is finite too.
constexpr size_t maxQueued = 1024;

using Place = GraftOpaqueEvent;

struct Task {
  std::function<void()> run;
  Place                 after;
  uint64_t              serial; // among the tasks of all streams
};

struct Queue {
  std::deque<Task> tasks;
  uint64_t         finished = 0;

  uint64_t    submitted() const { return finished + tasks.size(); }
  const Task &task(uint64_t index) const { return tasks[index - finished]; }
};

// How many tasks of each stream are to be finished.
using Goal = std::array<uint64_t, GRAFT_STREAMS>;

std::mutex                       queueLock;
std::array<Queue, GRAFT_STREAMS> queues;
int                              selected;
uint64_t                         serials;
std::string                      fault; // of a kernel, until a wait reports it

bool isReached(Place place)
{
  return queues[place.stream].finished >= place.count;
}

// Extends a goal to a place and to all that it depends on.
void include(Goal &goal, Place place)
{
  const Queue   &queue = queues[place.stream];
  const uint64_t first = std::max(goal[place.stream], queue.finished);

  goal[place.stream] = std::max(first, place.count);
  for (uint64_t index = first; index < place.count; index++) include(goal, queue.task(index).after);
}

// Of the streams that are short of a goal and wait for no other, the one whose next task, or last within the goal, is the newest; or -1.
int newestFree(const Goal &goal, bool byLastTask)
{
  int      newest       = -1;
  uint64_t newestSerial = 0;

  for (int stream = 0; stream < GRAFT_STREAMS; stream++) {
    const Queue &queue = queues[stream];

    if (queue.finished >= goal[stream] || !isReached(queue.tasks.front().after)) continue;
    const uint64_t serial = queue.task(byLastTask ? goal[stream] - 1 : queue.finished).serial;

    if (serial < newestSerial) continue;
    newest       = stream;
    newestSerial = serial;
  }
  return newest;
}

// No one order reverses every pair of tasks, so two take turns. The turns are irregular, but the same on every run.
void reach(const Goal &goal)
{
  static std::minstd_rand turns; // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const bool              byLastTask = turns() % 2 == 0;

  for (int stream = newestFree(goal, byLastTask); stream >= 0; stream = newestFree(goal, byLastTask)) {
    Queue &queue = queues[stream];

    if (queue.tasks.front().run) queue.tasks.front().run();
    queue.tasks.pop_front();
    queue.finished++;
  }
}

void reach(Place place)
{
  Goal goal = {};

  include(goal, place);
  reach(goal);
}

// Lets one task of a stream run, unless a place in it has been reached.
void stepTowards(Place place)
{
  if (!isReached(place)) reach(Place{place.stream, queues[place.stream].finished + 1});
}

Place end()
{
  return {selected, queues[selected].submitted()};
}

void submit(std::function<void()> run, Place after)
{
  if (queues[selected].tasks.size() == maxQueued) stepTowards(end());
  queues[selected].tasks.push_back({std::move(run), after, serials++});
}

GraftStatus reportFault()
{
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

  submit(std::move(task), {});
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

GraftStatus driver::createEvent(Event *event)
{
  *event = new Place;
  return GRAFT_OK;
}

void driver::destroyEvent(Event event)
{
  delete event;
}

GraftStatus driver::record(Event event)
{
  const std::lock_guard<std::mutex> guard(queueLock);

  *event = end();
  return GRAFT_OK;
}

GraftStatus driver::follow(Event event)
{
  const std::lock_guard<std::mutex> guard(queueLock);

  submit(nullptr, *event);
  return GRAFT_OK;
}

GraftStatus driver::waitFor(Event event)
{
  const std::lock_guard<std::mutex> guard(queueLock);

  reach(*event);
  return reportFault();
}

GraftStatus driver::wait()
{
  const std::lock_guard<std::mutex> guard(queueLock);
  Goal                              goal;

  for (int stream = 0; stream < GRAFT_STREAMS; stream++) goal[stream] = queues[stream].submitted();
  reach(goal);
  return reportFault();
}

// Each query lets one task run, so polling stops at the kernel that it waits for.
GraftStatus driver::query(bool *idle)
{
  const std::lock_guard<std::mutex> guard(queueLock);

  *idle = isReached(end());
  stepTowards(end());
  return reportFault();
}

GraftStatus driver::openStream(int /*index*/)
{
  return GRAFT_OK;
}

void driver::selectStream(int index)
{
  selected = index;
}

void *driver::stream()
{
  return nullptr;
}

} // namespace graft
