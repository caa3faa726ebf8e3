// The runtime slots of every GPU device: choosing a card, starting, stopping and waiting.
#include "impls/gpu/runtime.hpp"
#include "impls/gpu/blas.hpp"
#include "impls/gpu/driver.hpp"
#include "impls/gpu/memory.hpp"
#include "impls/gpu/staging.hpp"
#include "impls/gpu/streams.hpp"

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <thread>
#include <vector>

namespace graft
{
namespace
{

constexpr size_t lineBytes = 256;

struct State {
  bool          started;
  Card          card;
  driver::Event mark;
} state;

char       lastError[lineBytes];
std::mutex lastErrorLock;

// `detail` names the first usable card, or says why there is none.
std::vector<int> findUsableCards(char detail[], size_t size)
{
  const int        count = driver::countCards(detail, size);
  std::vector<int> usable;
  char             unused[lineBytes];

  for (int index = 0; index < count; index++) {
    const bool first = usable.empty();

    if (driver::describeCard(index, first ? detail : unused, first ? size : sizeof(unused))) usable.push_back(index);
  }
  return usable;
}

bool probe(char detail[], size_t size)
{
  char         first[lineBytes];
  const size_t count = findUsableCards(first, sizeof(first)).size();

  if (count > 1) (void)snprintf(detail, size, "%s, and %zu more", first, count - 1);
  else (void)snprintf(detail, size, "%s", first);
  return count > 0;
}

void stop()
{
  if (!state.started) return;
  (void)driver::wait();
  blas::stop();
  staging::stop();
  driver::destroyEvent(state.mark);
  streams::stop();
  memory::stop();
  driver::close();
  state = {};
}

GraftStatus start(GraftShare share)
{
  if (state.started) return GRAFT_OK;
  char                   reason[lineBytes];
  const std::vector<int> usable = findUsableCards(reason, sizeof(reason));

  if (usable.empty()) return fail(GRAFT_FAILED, "%s", reason);
  GraftStatus status = driver::open(usable[size_t(share.rank) % usable.size()], &state.card);

  if (status != GRAFT_OK) {
    driver::close();
    return status;
  }
  state.started = true;
  staging::start(share.threads);
  status = driver::createEvent(&state.mark);
  if (status == GRAFT_OK) status = streams::use(GRAFT_MAIN_STREAM);
  if (status != GRAFT_OK) stop();
  return status;
}

const char *getLastError()
{
  return lastError;
}

GraftStatus copy(void *to, const void *from, size_t bytes)
{
  return bytes == 0 || to == from ? GRAFT_OK : driver::copy(to, from, bytes);
}

GraftStatus setBytes(void *to, int value, size_t bytes)
{
  return bytes == 0 ? GRAFT_OK : driver::setBytes(to, value, bytes);
}

GraftStatus mark()
{
  return driver::record(state.mark);
}

GraftStatus waitForMark()
{
  return driver::waitFor(state.mark);
}

// Spins for some tens of microseconds. A simulated card works only when it is queried, so spinning for it would be in vain.
bool spinUntil(const volatile unsigned *flag, unsigned value)
{
  constexpr int spins = poisonStale ? 1 : 1 << 16;

  for (int spin = 0; spin < spins; spin++) {
    if (*flag == value) return true;
  }
  return false;
}

} // namespace

const Card &card()
{
  return state.card;
}

GraftStatus fail(GraftStatus status, const char *format, ...)
{
  const std::lock_guard<std::mutex> guard(lastErrorLock);
  va_list                           arguments;

  va_start(arguments, format);
  (void)vsnprintf(lastError, sizeof(lastError), format, arguments);
  va_end(arguments);
  return status;
}

GraftStatus poll(const volatile unsigned *flag, unsigned value)
{
  while (!spinUntil(flag, value)) {
    bool idle = false;

    GraftTry(driver::query(&idle));
    if (idle && *flag != value) return fail(GRAFT_FAILED, "the device finished its work without signalling a result");
    if (!poisonStale) std::this_thread::yield(); // to a rank that shares this core, if there is one
  }
  std::atomic_thread_fence(std::memory_order_acquire);
  return GRAFT_OK;
}

GraftRuntimeOps runtimeOps = {
    .probe             = probe,
    .start             = start,
    .stop              = stop,
    .last_error        = getLastError,
    .allocate          = memory::allocate,
    .release           = memory::release,
    .allocate_pinned   = memory::allocatePinned,
    .release_pinned    = memory::releasePinned,
    .allocate_exported = memory::allocateExported,
    .release_exported  = memory::releaseExported,
    .memory_in_use     = memory::inUse,
    .reset_peak        = memory::resetPeak,
    .is_device_memory  = driver::isDeviceMemory,
    .upload            = staging::upload,
    .download          = staging::download,
    .copy              = copy,
    .set_bytes         = setBytes,
    .mark              = mark,
    .wait_for_mark     = waitForMark,
    .wait              = driver::wait,
    .stream            = driver::stream,
    .use_stream        = streams::use,
    .create_event      = driver::createEvent,
    .destroy_event     = driver::destroyEvent,
    .record_event      = driver::record,
    .follow_event      = driver::follow,
    .wait_for_event    = driver::waitFor,
};

} // namespace graft
