// Device memory, counted and reused. The first functions are the slots of GraftRuntimeOps.
#pragma once

#include "impls/gpu/runtime.hpp"

namespace graft::memory
{

GraftStatus allocate(size_t bytes, void **memory);
void        release(void *memory);
GraftStatus allocatePinned(size_t bytes, void **memory);
void        releasePinned(void *memory);
GraftStatus allocateExported(size_t bytes, void **memory);
void        releaseExported(void *memory);
void        inUse(size_t *now, size_t *peak);
void        resetPeak();
void        stop();

// For the runtime itself, which frees it with driver::release().
GraftStatus allocateUncounted(size_t bytes, void **memory);

// Whether two addresses, in this order, lie in the same memory from allocate().
bool inOneBlock(const void *first, const void *last);

} // namespace graft::memory
