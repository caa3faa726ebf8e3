// A stream and what belongs to it are made when it is first used, so a program that stays on the main one pays for no other.
#include "impls/gpu/streams.hpp"

#include <cstring>
#include <utility>
#include "impls/gpu/driver.hpp"
#include "impls/gpu/memory.hpp"

namespace graft
{
namespace
{

// The mailbox's counter follows its array, in a cache line of its own.
constexpr size_t counterBytes = 256;

struct Stream {
  Mailbox       mailbox;
  driver::Event end; // for follow()
  bool          ready;
} all[GRAFT_STREAMS];

int           currentIndex;
driver::Event start; // of the latest jobs abreast

GraftStatus openStream(int stream)
{
  GraftTry(driver::openStream(stream));
  return all[stream].end ? GRAFT_OK : driver::createEvent(&all[stream].end);
}

// It goes on from where a failed attempt ended. Memory comes straight from the driver, so that memory_in_use() counts the callers' alone.
GraftStatus prepare(Stream &stream)
{
  Mailbox &box = stream.mailbox;

  if (!box.results) {
    GraftTry(memory::allocatePinned(Mailbox::resultBytes + Mailbox::lateBytes, &box.results));
    std::memset(box.results, 0, Mailbox::resultBytes + Mailbox::lateBytes);
  }
  if (!box.partials) {
    void *partials = nullptr;

    GraftTry(memory::allocateUncounted(Mailbox::partialBytes + counterBytes, &partials));
    box.partials = partials;
  }
  box.arrivals = static_cast<unsigned *>(box.partials) + Mailbox::partialBytes / sizeof(unsigned);
  GraftTry(driver::setBytes(box.arrivals, 0, counterBytes));
  stream.ready = true;
  return GRAFT_OK;
}

} // namespace

Mailbox &mailbox()
{
  return all[currentIndex].mailbox;
}

GraftStatus streams::use(int stream)
{
  if (stream < 0 || stream >= GRAFT_STREAMS) return fail(GRAFT_FAILED, "there is no stream %d, only 0 to %d", stream, GRAFT_STREAMS - 1);
  GraftTry(openStream(stream));
  driver::selectStream(stream);
  const GraftStatus status = all[stream].ready ? GRAFT_OK : prepare(all[stream]);

  if (status == GRAFT_OK) currentIndex = stream;
  else driver::selectStream(currentIndex);
  return status;
}

int streams::current()
{
  return currentIndex;
}

GraftStatus streams::follow(int other)
{
  driver::selectStream(other);
  const GraftStatus status = driver::record(all[other].end);

  driver::selectStream(currentIndex);
  GraftTry(status);
  return driver::follow(all[other].end);
}

GraftStatus streams::abreast(int count, const std::function<GraftStatus(int job)> &queue)
{
  if (count > 1 && !start) GraftTry(driver::createEvent(&start));
  if (count > 1) GraftTry(driver::record(start));
  if (count > 0) GraftTry(queue(0));
  for (int job = 1; job < count; job++) {
    const int side = (currentIndex + job) % GRAFT_STREAMS;

    GraftTry(openStream(side));
    driver::selectStream(side);
    GraftStatus status = driver::follow(start);

    if (status == GRAFT_OK) status = queue(job);
    GraftTry(follow(side)); // also selects the current stream again
    GraftTry(status);
  }
  return GRAFT_OK;
}

void streams::stop()
{
  currentIndex = GRAFT_MAIN_STREAM;
  driver::selectStream(currentIndex);
  driver::destroyEvent(std::exchange(start, nullptr));
  for (Stream &stream : all) {
    driver::destroyEvent(stream.end);
    if (stream.mailbox.partials) driver::release(stream.mailbox.partials);
    memory::releasePinned(stream.mailbox.results);
    stream = {};
  }
}

} // namespace graft
