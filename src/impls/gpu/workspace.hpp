// CUB's and rocPRIM's algorithms are called twice: without work space to learn its size, and then with it.
#pragma once

#include "impls/gpu/driver.hpp"
#include "impls/gpu/memory.hpp"

namespace graft::native
{

// algorithm(work, bytes, stream) returns the vendor's error.
template <class Algorithm>
GraftStatus runWithWorkSpace(const char *action, Algorithm algorithm)
{
  const auto stream = static_cast<Stream>(driver::stream());
  void      *work   = nullptr;
  size_t     bytes  = 0;

  GraftTry(check(algorithm(nullptr, bytes, stream), action));
  GraftTry(memory::allocate(bytes > 0 ? bytes : 1, &work));
  const GraftStatus status = check(algorithm(work, bytes, stream), action);

  memory::release(work);
  return status;
}

} // namespace graft::native
