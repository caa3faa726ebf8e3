// HIP's headers for NVIDIA cards. Those of HIP 5 and 6 wrap parts of CUDA that version 13 removed or changed. Graft uses none of
// these parts, so stand-ins let the wrappers compile, and are withdrawn afterwards.
#pragma once

#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <hip/hip_version.h>

#if CUDART_VERSION < 13000 || HIP_VERSION_MAJOR >= 7
  #include <hip/hip_runtime.h>
#else
struct textureReference;
template <class Texel, int dimensions, cudaTextureReadMode mode>
struct texture;

namespace graft::removed
{

struct Properties : cudaDeviceProp {
  int clockRate, computeMode, cooperativeMultiDeviceLaunch, kernelExecTimeoutEnabled, memoryClockRate;
};

template <class... Arguments>
cudaError_t call(const Arguments &...)
{
  return cudaErrorNotSupported;
}

template <class... Arguments>
CUresult driverCall(const Arguments &...)
{
  return CUDA_ERROR_NOT_SUPPORTED;
}

} // namespace graft::removed

  #pragma push_macro("cuCtxCreate")
  #undef cuCtxCreate
  #define cuCtxCreate                             graft::removed::driverCall
  #define cudaDeviceProp                          graft::removed::Properties
  #define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrMax
  #define cudaBindTexture                         graft::removed::call
  #define cudaBindTexture2D                       graft::removed::call
  #define cudaBindTextureToArray                  graft::removed::call
  #define cudaGetTextureAlignmentOffset           graft::removed::call
  #define cudaGraphAddDependencies                graft::removed::call
  #define cudaGraphGetEdges                       graft::removed::call
  #define cudaGraphNodeGetDependencies            graft::removed::call
  #define cudaGraphNodeGetDependentNodes          graft::removed::call
  #define cudaGraphRemoveDependencies             graft::removed::call
  #define cudaLaunchCooperativeKernelMultiDevice  graft::removed::call
  #define cudaMemAdvise                           graft::removed::call
  #define cudaMemPrefetchAsync                    graft::removed::call
  #define cudaStreamGetCaptureInfo_v2             graft::removed::call
  #define cudaStreamUpdateCaptureDependencies     graft::removed::call
  #define cudaUnbindTexture                       graft::removed::call

  #include <hip/hip_runtime.h>

  #pragma pop_macro("cuCtxCreate")
  #undef cudaDeviceProp
  #undef cudaDevAttrCooperativeMultiDeviceLaunch
  #undef cudaBindTexture
  #undef cudaBindTexture2D
  #undef cudaBindTextureToArray
  #undef cudaGetTextureAlignmentOffset
  #undef cudaGraphAddDependencies
  #undef cudaGraphGetEdges
  #undef cudaGraphNodeGetDependencies
  #undef cudaGraphNodeGetDependentNodes
  #undef cudaGraphRemoveDependencies
  #undef cudaLaunchCooperativeKernelMultiDevice
  #undef cudaMemAdvise
  #undef cudaMemPrefetchAsync
  #undef cudaStreamGetCaptureInfo_v2
  #undef cudaStreamUpdateCaptureDependencies
  #undef cudaUnbindTexture
#endif

namespace graft::native
{

inline hipError_t fromCuda(cudaError_t error)
{
  return hipCUDAErrorTohipError(error);
}

} // namespace graft::native
