// Runs a kernel one block at a time, and within it one thread at a time, each until it ends or must wait for others.
// A fibre goes straight on to the next thread when one ends, so a kernel without barriers or collectives never switches stacks.
#include "impls/gpu/runtime.hpp"
#include "impls/sim/fibre.hpp"
#include "impls/sim/shared.hpp"

#include <cstdio>
#include <cstdlib>

namespace graft::sim
{
namespace
{

// The numbers below a count: ascending, descending or scrambled, by turns, so that a kernel cannot lean on one order.
class Order {
public:
  Order() = default;
  Order(size_t count, uint64_t turn) : count_(count), left_(count)
  {
    constexpr uint64_t goldenRatio = 0x9e3779b97f4a7c15;
    const uint64_t     flips[]     = {0, ~uint64_t(0), turn * goldenRatio >> 24};
    size_t             span        = 1;

    while (span < count) span *= 2;
    flip_ = flips[turn % 3] & (span - 1);
  }

  bool empty() const { return left_ == 0; }

  unsigned take()
  {
    while ((next_ ^ flip_) >= count_) next_++;
    left_--;
    return unsigned(next_++ ^ flip_);
  }

private:
  size_t count_ = 0, left_ = 0, next_ = 0, flip_ = 0;
};

struct Thread {
  Fibre     *fibre;
  Collective collective;
  int        source;
  uint64_t   word, result;
};

struct Wave {
  LaneMask live, waiting;
  // The lanes waiting in each group. That of width w around lane l has index (waveWidth + l) / w.
  LaneMask arrived[2 * waveWidth];
};

struct Block {
  Order    unstarted;
  int      live;
  int      barrierLine, barrierCount;
  unsigned atBarrier[maxThreads];
  unsigned ready[maxThreads], readyHead, readyTail; // a ring
  Thread   threads[maxThreads];
  Wave     waves[maxThreads / waveWidth];
} block;

struct Grid {
  const Kernel       *kernel;
  const SharedMemory *shared;
  Order               unstarted;
  const char         *fault;
} grid;

Fibre    host, fibres[maxThreads], *idleFibres[maxThreads], *running;
int      fibreCount, idleCount;
uint64_t launchCount, blockCount;

constexpr LaneMask firstLanes(int count)
{
  return count >= 64 ? ~LaneMask(0) : (LaneMask(1) << count) - 1;
}

template <class Visit>
void forEachLane(LaneMask lanes, Visit visit)
{
  for (; lanes; lanes &= lanes - 1) visit(unsigned(__builtin_ctzll(lanes)));
}

void makeReady(unsigned thread)
{
  block.ready[block.readyTail++ % maxThreads] = thread;
}

void switchTo(Fibre *next)
{
  Fibre *previous = running;

  running = next;
  if (next != previous) previous->switchTo(*next);
}

[[noreturn]] void work();

Fibre *takeIdleFibre()
{
  if (idleCount > 0) return idleFibres[--idleCount];
  return fibres[fibreCount].reset(work) ? &fibres[fibreCount++] : nullptr;
}

// Threads that can go on come before new ones, which lets one wave run far ahead of the others.
void runAnother()
{
  if (block.readyHead != block.readyTail) {
    threadIdx.x = block.ready[block.readyHead++ % maxThreads];
    switchTo(block.threads[threadIdx.x].fibre);
    return;
  }
  if (block.unstarted.empty()) trap("a deadlock: threads wait at a barrier or collective that the others never reach");
  Fibre *fibre = takeIdleFibre();

  if (!fibre) trap("no memory for a thread's stack");
  switchTo(fibre);
}

void releaseBarrierIfFull()
{
  if (block.barrierCount < block.live) return;
  while (block.barrierCount > 0) makeReady(block.atBarrier[--block.barrierCount]);
}

// A lane that has ended is not waited for, votes no, and gives poison to a shuffle.
void releaseGroupIfFull(unsigned thread, int width)
{
  const unsigned lane = thread % waveWidth, first = lane & -width, base = thread - lane;
  Wave          &wave    = block.waves[thread / waveWidth];
  LaneMask      &arrived = wave.arrived[(waveWidth + lane) >> __builtin_ctz(width)];

  if (arrived == 0 || arrived != (wave.live & firstLanes(width) << first)) return;
  Thread          *lanes      = block.threads + base;
  const Collective collective = lanes[__builtin_ctzll(arrived)].collective;
  LaneMask         votes      = 0;

  if (collective == Collective::ballot) forEachLane(arrived, [&](unsigned l) { votes |= lanes[l].word << (l - first); });
  forEachLane(arrived, [&](unsigned l) {
    const unsigned source = first + lanes[l].source;

    if (lanes[l].collective != collective) trap("lanes of one group in different collectives");
    if (collective == Collective::shuffle) lanes[l].result = arrived >> source & 1 ? lanes[source].word : poisonWord;
    else lanes[l].result = votes;
    makeReady(base + l);
  });
  wave.waiting &= ~arrived;
  arrived = 0;
}

void startBlock()
{
  const int threads = int(blockDim.x);

  blockIdx.x      = grid.unstarted.take();
  block.unstarted = Order(threads, blockCount++);
  block.live      = threads;
  for (int first = 0; first < threads; first += waveWidth) block.waves[first / waveWidth].live = firstLanes(threads - first);
  grid.shared->poisonAll();
}

void runThread(unsigned thread)
{
  Wave &wave = block.waves[thread / waveWidth];

  threadIdx.x                 = thread;
  block.threads[thread].fibre = running;
  (*grid.kernel)();
  wave.live &= ~(LaneMask(1) << thread % waveWidth);
  block.live--;
  for (int width = 2; wave.waiting && width <= waveWidth; width *= 2) releaseGroupIfFull(thread, width);
  releaseBarrierIfFull();
}

// What every fibre does.
void work()
{
  for (;;) {
    if (block.live == 0 && !grid.unstarted.empty()) startBlock();
    if (block.readyHead == block.readyTail && !block.unstarted.empty()) {
      runThread(block.unstarted.take());
      continue;
    }
    idleFibres[idleCount++] = running;
    if (block.live > 0) runAnother();
    else switchTo(&host);
  }
}

} // namespace

uint64_t meet(Collective collective, int width, uint64_t word, int source)
{
  if (width < 1 || width > waveWidth || (width & (width - 1)) != 0) trap("a group whose width is not a power of two within a wave");
  const unsigned index = threadIdx.x, lane = index % waveWidth;
  Thread        &thread = block.threads[index];
  Wave          &wave   = block.waves[index / waveWidth];

  thread.collective = collective;
  thread.word       = word;
  thread.source     = source;
  wave.waiting |= LaneMask(1) << lane;
  wave.arrived[(waveWidth + lane) >> __builtin_ctz(width)] |= LaneMask(1) << lane;
  releaseGroupIfFull(index, width);
  runAnother();
  return thread.result;
}

void trap(const char *cause)
{
  static char message[200];

  (void)snprintf(message, sizeof(message), "%s, in block %u of %u", cause, blockIdx.x, gridDim.x);
  grid.fault = message;
  switchTo(&host);
  abort(); // a stopped fibre is reset, never resumed
}

const char *run(const LaunchShape &shape, const Kernel &kernel)
{
  const SharedMemory shared(shape.sharedBytes);
  Fibre             *fibre = takeIdleFibre();

  if (!fibre) return "no memory for a thread's stack";
  gridDim.x  = unsigned(shape.blocks);
  blockDim.x = unsigned(shape.threads);
  grid       = {&kernel, &shared, Order(shape.blocks, launchCount++), nullptr};
  running    = &host;
  switchTo(fibre);
  const char *fault = grid.fault;

  grid = {};
  if (fault) {
    block      = {};
    fibreCount = idleCount = 0;
  }
  return fault;
}

} // namespace graft::sim

void __syncthreads(int line)
{
  using namespace graft::sim;

  if (block.barrierCount > 0 && line != block.barrierLine) trap("threads of one block at different barriers");
  block.barrierLine                     = line;
  block.atBarrier[block.barrierCount++] = threadIdx.x;
  releaseBarrierIfFull();
  runAnother();
}
