// The driver calls that CUDA and HIP spell alike.
#include "impls/gpu/driver.hpp"

#include <climits>

namespace graft
{
namespace
{

using NativeEvent = GRAFT_NATIVE(Event_t);

int            cardIndex;
native::Stream queues[GRAFT_STREAMS], queue;

NativeEvent unwrap(driver::Event event)
{
  return reinterpret_cast<NativeEvent>(event);
}

} // namespace

GraftStatus native::check(Error error, const char *action)
{
  if (error == GRAFT_NATIVE(Success)) return GRAFT_OK;
  (void)GRAFT_NATIVE(GetLastError)(); // or the vendor's libraries would find it and fail too
  const GraftStatus status = error == GRAFT_NATIVE(ErrorMemoryAllocation) ? GRAFT_OUT_OF_MEMORY : GRAFT_FAILED;

  return fail(status, "cannot %s: %s (%s)", action, GRAFT_NATIVE(GetErrorString)(error), GRAFT_NATIVE(GetErrorName)(error));
}

GraftStatus native::launch(const void *kernel, const LaunchShape &shape, void *arguments[])
{
  if (shape.blocks == 0 || shape.blocks > INT_MAX) return fail(GRAFT_FAILED, "cannot launch a kernel on %zu blocks", shape.blocks);
  if (shape.sharedBytes > card().sharedBytes)
    return fail(GRAFT_FAILED, "cannot launch a kernel with %zu bytes of shared memory: the card has %zu", shape.sharedBytes,
                card().sharedBytes);
  if (shape.sharedBytes > 0) GraftTry(allowSharedBytes(kernel, shape.sharedBytes));
  const dim3 grid(unsigned(shape.blocks)), block(shape.threads);

  return check(GRAFT_NATIVE(LaunchKernel)(kernel, grid, block, arguments, shape.sharedBytes, queue), "launch a kernel");
}

namespace driver
{

using native::check;

GraftStatus open(int index, Card *card)
{
  cardIndex = index;
  GraftTry(attachThread());
  GraftTry(openStream(GRAFT_MAIN_STREAM));
  selectStream(GRAFT_MAIN_STREAM);
  GraftTry(native::measureCard(index, card));
  return native::createPool(index);
}

void close()
{
  native::destroyPool();
  for (native::Stream &each : queues) {
    if (each) (void)GRAFT_NATIVE(StreamDestroy)(each);
    each = nullptr;
  }
  queue = nullptr;
}

GraftStatus attachThread()
{
  return check(GRAFT_NATIVE(SetDevice)(cardIndex), "use the card");
}

// The streams are blocking ones, so that a user's work on the default stream keeps its order with ours.
GraftStatus openStream(int index)
{
  return queues[index] ? GRAFT_OK : check(GRAFT_NATIVE(StreamCreate)(&queues[index]), "create a stream");
}

void selectStream(int index)
{
  queue = queues[index];
}

void *stream()
{
  return queue;
}

GraftStatus allocateUnpooled(size_t bytes, void **memory)
{
  return check(GRAFT_NATIVE(Malloc)(memory, bytes), "allocate device memory");
}

void releaseUnpooled(void *memory)
{
  (void)GRAFT_NATIVE(Free)(memory);
}

GraftStatus copy(void *to, const void *from, size_t bytes)
{
  return check(GRAFT_NATIVE(MemcpyAsync)(to, from, bytes, GRAFT_NATIVE(MemcpyDefault), queue), "copy");
}

GraftStatus setBytes(void *to, int value, size_t bytes)
{
  return check(GRAFT_NATIVE(MemsetAsync)(to, value, bytes, queue), "set memory");
}

GraftStatus createEvent(Event *event)
{
  NativeEvent created = nullptr;

  GraftTry(check(GRAFT_NATIVE(EventCreateWithFlags)(&created, GRAFT_NATIVE(EventDisableTiming)), "create an event"));
  *event = reinterpret_cast<Event>(created);
  return GRAFT_OK;
}

void destroyEvent(Event event)
{
  if (event) (void)GRAFT_NATIVE(EventDestroy)(unwrap(event));
}

GraftStatus record(Event event)
{
  return check(GRAFT_NATIVE(EventRecord)(unwrap(event), queue), "record an event");
}

GraftStatus follow(Event event)
{
  return check(GRAFT_NATIVE(StreamWaitEvent)(queue, unwrap(event), 0), "make a stream wait for an event");
}

GraftStatus waitFor(Event event)
{
  return check(GRAFT_NATIVE(EventSynchronize)(unwrap(event)), "finish the queued work");
}

GraftStatus wait()
{
  for (const native::Stream each : queues) {
    if (each) GraftTry(check(GRAFT_NATIVE(StreamSynchronize)(each), "finish the queued work"));
  }
  return GRAFT_OK;
}

GraftStatus query(bool *idle)
{
  const native::Error error = GRAFT_NATIVE(StreamQuery)(queue);

  *idle = error == GRAFT_NATIVE(Success);
  if (error != GRAFT_NATIVE(ErrorNotReady)) return check(error, "finish the queued work");
  (void)GRAFT_NATIVE(GetLastError)(); // some versions of HIP remember "not ready" as an error
  return GRAFT_OK;
}

} // namespace driver
} // namespace graft
