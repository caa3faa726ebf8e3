/* A fuzzer's files are short, so its build reads in small pieces, or it would never cross from one to the next. */
#pragma once

#if defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
  #define GRAFT_BATCH_SIZE(usual, fuzzed) (fuzzed)
#else
  #define GRAFT_BATCH_SIZE(usual, fuzzed) (usual)
#endif
