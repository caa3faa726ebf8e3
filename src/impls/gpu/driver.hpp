// The thin layer beneath the runtime: what each device's folder implements. A failure is recorded with fail().
// copy(), allocatePinned(), releasePinned() and the event calls may come from several threads at once.
#pragma once

#include "impls/gpu/runtime.hpp"

namespace graft::driver
{

// These two create no context. `detail` says why there is no card, and then names one or says why it cannot be used.
int  countCards(char detail[], size_t size);
bool describeCard(int index, char detail[], size_t size);

// Takes a card and creates the main stream. close() copes with a half-open card.
GraftStatus open(int index, Card *card);
void        close();
// Lets a new thread use the open card.
GraftStatus attachThread();

// openStream() creates a stream unless it exists. Work is queued on the selected one, whose handle stream() gives.
GraftStatus openStream(int index);
void        selectStream(int index);
void       *stream();

// With a pool, release() is queued and the pool keeps the memory until trim(). Without one, release() waits.
bool        hasPool();
GraftStatus allocate(size_t bytes, void **memory);
void        release(void *memory);
void        trim();
GraftStatus allocatePinned(size_t bytes, void **memory);
void        releasePinned(void *memory);
GraftStatus allocateUnpooled(size_t bytes, void **memory);
void        releaseUnpooled(void *memory);
bool        isDeviceMemory(const void *pointer);

// Queued, between device and pinned memory.
GraftStatus copy(void *to, const void *from, size_t bytes);
GraftStatus setBytes(void *to, int value, size_t bytes);

// As in GraftRuntimeOps.
using Event = GraftStreamEvent;
GraftStatus createEvent(Event *event);
void        destroyEvent(Event event);
GraftStatus record(Event event);
GraftStatus follow(Event event);
GraftStatus waitFor(Event event);

// wait() is for all streams, and query() for the selected one.
GraftStatus wait();
GraftStatus query(bool *idle);

} // namespace graft::driver
