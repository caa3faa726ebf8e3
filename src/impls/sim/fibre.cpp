// swapcontext() makes a system call each time, which is fifty times the cost of the switch itself, so x86-64 has a switch of its own.
#include "impls/sim/fibre.hpp"

#include <sys/mman.h>
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__)
  #define GRAFT_SIM_SANITIZED
#elif defined(__has_feature)
  #if __has_feature(address_sanitizer)
    #define GRAFT_SIM_SANITIZED
  #endif
#endif
#if defined(GRAFT_SIM_SANITIZED)
  #include <sanitizer/asan_interface.h>
#endif

#if !defined(GRAFT_SIM_USE_UCONTEXT)
// Pushes the registers that a callee must keep, saves the stack pointer in *from, and pops those of `to`.
extern "C" __attribute__((visibility("hidden"))) void GraftSimSwitch(void **from, void *to);
asm(R"(
  .pushsection .text
  .type GraftSimSwitch, @function
  .globl GraftSimSwitch
  .hidden GraftSimSwitch
GraftSimSwitch:
  .irp name, rbp, rbx, r12, r13, r14, r15
  pushq %\name
  .endr
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  .irp name, r15, r14, r13, r12, rbx, rbp
  popq %\name
  .endr
  ret
  .size GraftSimSwitch, . - GraftSimSwitch
  .popsection
)");
#endif

namespace graft::sim
{
namespace
{

constexpr size_t stackBytes = size_t(256) << 10;

Fibre *leaving, *entering;

// The lowest page is a guard against overflow.
void *mapStack()
{
  void *stack = mmap(nullptr, stackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

  if (stack == MAP_FAILED) return nullptr;
  (void)mprotect(stack, size_t(getpagesize()), PROT_NONE);
  return stack;
}

} // namespace

bool Fibre::reset(void (*entry)())
{
  if (!stack_) stack_ = mapStack();
  if (!stack_) return false;
  entry_     = entry;
  bytes_     = stackBytes;
  fakeStack_ = nullptr;
#if defined(GRAFT_SIM_SANITIZED)
  __asan_unpoison_memory_region(stack_, bytes_);
#endif
#if defined(GRAFT_SIM_USE_UCONTEXT)
  if (getcontext(&context_) != 0) return false;
  context_.uc_stack.ss_sp   = stack_;
  context_.uc_stack.ss_size = bytes_;
  context_.uc_link          = nullptr;
  makecontext(&context_, begin, 0);
#else
  // Stacks that all ended at the same place in a page would compete for a few sets of the cache.
  static size_t    count;
  constexpr size_t savedRegisters = 6, staggerBytes = 320, staggers = 64;
  void           **top = static_cast<void **>(stack_) + (bytes_ - count++ % staggers * staggerBytes) / sizeof(void *);

  top[-1]  = nullptr; // where begin() would return to
  top[-2]  = reinterpret_cast<void *>(begin);
  context_ = top - 2 - savedRegisters;
#endif
  return true;
}

void Fibre::switchTo(Fibre &next)
{
  leaving  = this;
  entering = &next;
#if defined(GRAFT_SIM_SANITIZED)
  __sanitizer_start_switch_fiber(&fakeStack_, next.stack_, next.bytes_);
#endif
#if defined(GRAFT_SIM_USE_UCONTEXT)
  (void)swapcontext(&context_, &next.context_);
#else
  GraftSimSwitch(&context_, next.context_);
#endif
  arrive();
}

void Fibre::begin()
{
  entering->arrive();
  entering->entry_();
}

// AddressSanitizer tells the bounds of the stack that was left, which is how the host's become known.
void Fibre::arrive()
{
#if defined(GRAFT_SIM_SANITIZED)
  const void *bottom = nullptr;

  __sanitizer_finish_switch_fiber(fakeStack_, &bottom, &leaving->bytes_);
  leaving->stack_ = const_cast<void *>(bottom);
#endif
}

} // namespace graft::sim
