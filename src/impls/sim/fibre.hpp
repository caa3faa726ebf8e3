// A stack and the registers to resume on it.
#pragma once

#include <cstddef>

#if !defined(__x86_64__) || defined(GRAFT_SIM_UCONTEXT)
  #define GRAFT_SIM_USE_UCONTEXT
  #include <ucontext.h>
#endif

namespace graft::sim
{

// One that was never reset stands for the host thread's own stack.
class Fibre {
public:
  // Makes the next switch to this fibre call `entry`, which must not return. Returns false if there is no memory for the stack.
  bool reset(void (*entry)());
  // Leaves this fibre, which is the running one.
  void switchTo(Fibre &next);

private:
  static void begin();
  void        arrive();

  void (*entry_)()  = nullptr;
  void  *stack_     = nullptr;
  size_t bytes_     = 0;
  void  *fakeStack_ = nullptr; // AddressSanitizer's
#if defined(GRAFT_SIM_USE_UCONTEXT)
  ucontext_t context_;
#else
  void *context_ = nullptr;
#endif
};

} // namespace graft::sim
