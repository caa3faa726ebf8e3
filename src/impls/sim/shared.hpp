// The shared memory of the block that is running.
#pragma once

#include <cstddef>

namespace graft::sim
{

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
