// The hip device, as kernels see it. The contract is in impls/gpu/runtime.hpp.
#pragma once

#define GRAFT_NATIVE(name) hip##name

#if defined(__HIP_PLATFORM_NVIDIA__)
  #include "impls/hip/on_nvidia.hpp"
  #include "impls/cuda/lanes.hpp"
#else
  #include <hip/hip_runtime.h>
  #include "impls/hip/lanes.hpp"
#endif

#include "impls/gpu/native.hpp"
