// The cuda device, as kernels see it. The contract is in impls/gpu/runtime.hpp.
#pragma once

#include <cuda_runtime.h>

#define GRAFT_NATIVE(name) cuda##name

#include "impls/cuda/lanes.hpp"
#include "impls/gpu/native.hpp"

namespace graft::native
{

inline Error fromCuda(cudaError_t error)
{
  return error;
}

} // namespace graft::native
