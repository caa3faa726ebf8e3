// The shared memory of the block that is running.
#pragma once

#include <cstddef>

namespace graft::sim
{

// Since it was last poisoned. It is large, as it has the variables of every kernel, and most kernels declare none.
inline bool isStaticSharedUsed = true;

class SharedMemory {
public:
  explicit SharedMemory(size_t dynamicBytes);
  ~SharedMemory();
  SharedMemory(const SharedMemory &)            = delete;
  SharedMemory &operator=(const SharedMemory &) = delete;

  void poisonAll() const;

private:
  size_t dynamicBytes_;
};

} // namespace graft::sim
