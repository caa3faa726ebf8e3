// Side streams and events, and memory and transfers on them.
#include "check.hpp"

#include <algorithm>

namespace graft::test
{
namespace
{

constexpr int entries = 64;

// A real card dawdles here, so that a stream that fails to wait gets ahead.
__global__ void advance(const unsigned *from, unsigned *to, unsigned step)
{
  for (volatile int spin = 0; spin < (poisonStale ? 0 : 2000);) spin = spin + 1;
  to[threadIdx.x] = 3 * from[threadIdx.x] + step;
}

class Event {
public:
  Event() { CHECK_OK(runtimeOps.create_event(&event_)); }
  ~Event() { runtimeOps.destroy_event(event_); }
  Event(const Event &)            = delete;
  Event &operator=(const Event &) = delete;

  operator GraftStreamEvent() const { return event_; }

private:
  GraftStreamEvent event_ = nullptr;
};

bool areAll(const std::vector<unsigned> &values, unsigned value)
{
  return std::count(values.begin(), values.end(), value) == ptrdiff_t(values.size());
}

// Each step runs on another stream, and all follow the one before but `careless`. One event serves them all.
bool chainIsRight(unsigned steps, unsigned careless)
{
  const DeviceArray<unsigned> x(std::vector<unsigned>(entries, 1));
  const Event                 event;
  unsigned                    expected = 1;

  CHECK_OK(runtimeOps.wait());
  for (unsigned step = 0; step < steps; step++) {
    CHECK_OK(runtimeOps.use_stream(int(4 * step % GRAFT_STREAMS)));
    if (step != careless) CHECK_OK(runtimeOps.follow_event(event));
    CHECK_OK(launch(advance, {1, entries}, x.data(), x.data(), step));
    CHECK_OK(runtimeOps.record_event(event));
    expected = 3 * expected + step;
  }
  CHECK_OK(runtimeOps.use_stream(GRAFT_MAIN_STREAM));
  CHECK_OK(runtimeOps.wait());
  return areAll(x.download(), expected);
}

void eventsOrderAChain()
{
  CHECK(chainIsRight(300, 300));
}

// The order varies. Where streams come round again, only some orders show the fault.
void aMissingDependencyShows()
{
  for (unsigned careless = 1; careless < 5; careless++) CHECK(!chainIsRight(5, careless));
  for (unsigned careless = 1; careless < 20; careless++) {
    int tries = 0;

    while (tries < 16 && chainIsRight(20, careless)) tries++;
    CHECK(tries < 16);
  }
}

void theHostWaitsForOneEvent()
{
  const DeviceArray<unsigned> ones(std::vector<unsigned>(entries, 1));
  const Event                 event;
  void                       *pinned = nullptr;

  CHECK_OK(runtimeOps.wait_for_event(event)); // not yet recorded
  CHECK_OK(runtimeOps.wait());
  CHECK_OK(runtimeOps.allocate_pinned(ones.bytes(), &pinned));
  unsigned *onHost = static_cast<unsigned *>(pinned);

  for (unsigned step = 1; step <= 2; step++) {
    CHECK_OK(runtimeOps.use_stream(int(step)));
    CHECK_OK(launch(advance, {1, entries}, ones.data(), onHost, step));
    CHECK_OK(runtimeOps.record_event(event));
    CHECK_OK(runtimeOps.use_stream(GRAFT_MAIN_STREAM));
    CHECK_OK(runtimeOps.wait_for_event(event));
    CHECK(areAll({onHost, onHost + entries}, 3 + step));
  }
  runtimeOps.release_pinned(pinned);
}

// The second stream may get the very block that the first has yet to read.
void releasedMemoryWaitsForItsLastUse()
{
  for (const size_t count : {size_t(entries), size_t(2) << 20}) {
    const DeviceArray<unsigned> result(entries);

    CHECK_OK(runtimeOps.wait());
    CHECK_OK(runtimeOps.use_stream(1));
    {
      const DeviceArray<unsigned> zeros(count);

      CHECK_OK(runtimeOps.set_bytes(zeros.data(), 0, result.bytes()));
      CHECK_OK(launch(advance, {1, entries}, zeros.data(), result.data(), 5));
    }
    CHECK_OK(runtimeOps.use_stream(2));
    const DeviceArray<unsigned> next(count);

    CHECK_OK(runtimeOps.set_bytes(next.data(), 1, result.bytes()));
    CHECK_OK(runtimeOps.use_stream(GRAFT_MAIN_STREAM));
    CHECK_OK(runtimeOps.wait());
    CHECK(areAll(result.download(), 5));
    CHECK(next.download()[0] == 0x01010101);
  }
}

// One stream's uploads go several times round a ring while another's has yet to run.
void uploadsOfStreamsStayApart()
{
  CHECK_OK(runtimeOps.use_stream(1));
  const DeviceArray<unsigned> early(std::vector<unsigned>(entries, 77));

  CHECK_OK(runtimeOps.use_stream(2));
  for (unsigned round = 0; round < 12; round++) CHECK(areAll(DeviceArray(std::vector<unsigned>(30000, round)).download(), round));
  CHECK_OK(runtimeOps.use_stream(1));
  CHECK(areAll(early.download(), 77));
}

void aStreamMustExist()
{
  CHECK_OK(runtimeOps.use_stream(1));
  const void *partials = mailbox().partials;

  for (const int stream : {-1, int(GRAFT_STREAMS)}) CHECK_FAILS(GRAFT_FAILED, "there is no stream", runtimeOps.use_stream(stream));
  CHECK(mailbox().partials == partials);
  CHECK_OK(runtimeOps.use_stream(GRAFT_MAIN_STREAM));
  CHECK(mailbox().partials != partials);
}

} // namespace

Tests streamTests()
{
  Tests tests = {
      {"events order a chain", eventsOrderAChain},
      {"the host waits for one event", theHostWaitsForOneEvent},
      {"released memory waits for its last use", releasedMemoryWaitsForItsLastUse},
      {"uploads of streams stay apart", uploadsOfStreamsStayApart},
      {"a stream must exist", aStreamMustExist},
  };

  if (poisonStale) tests.push_back({"a missing dependency shows", aMissingDependencyShows});
  return tests;
}

} // namespace graft::test
