// What vendor.hpp gives a kernel: collectives, shared memory, atomics, loads and launches.
#include "check.hpp"

#include <algorithm>

namespace graft::test
{
namespace
{

constexpr int blockThreads = 128;

// Its size is not a multiple of any word's.
struct Triple {
  short parts[3];
};

struct Collected {
  LaneMask ballot;
  int      lane, from, neighbour;
  double   up;
  Triple   next;
  long     butterfly;
};

__global__ void collect(int width, Collected *out)
{
  __shared__ int posted[blockThreads];
  const Group    group(width);
  const int      thread = int(threadIdx.x);
  Collected     &mine   = out[thread];

  mine.lane      = group.lane();
  mine.ballot    = group.ballot(thread % 3 == 0);
  mine.from      = group.shuffle(thread, group.lane() + 5);
  mine.up        = group.shuffleUp(thread + 0.5, 1);
  mine.next      = group.shuffle(Triple{{1, 2, short(thread)}}, group.lane() + 1);
  mine.butterfly = group.shuffleXor(long(thread) << 40, width / 2);
  posted[thread] = thread;
  group.sync();
  mine.neighbour = posted[thread ^ (width - 1)];
}

void collectivesWorkAtEveryWidth()
{
  for (int width = 1; width <= card().waveWidth; width *= 2) {
    const DeviceArray<Collected> out(blockThreads);

    CHECK_OK(runtimeOps.set_bytes(out.data(), 0xff, out.bytes()));
    CHECK_OK(launch(collect, {1, blockThreads}, width, out.data()));
    const std::vector<Collected> all = out.download();

    for (int thread = 0; thread < blockThreads; thread++) {
      const Collected &got  = all[thread];
      const int        lane = thread % width, first = thread - lane;
      LaneMask         ballot = 0;

      for (int other = 0; other < width; other++) ballot |= LaneMask((first + other) % 3 == 0) << other;
      CHECK(got.lane == lane && got.ballot == ballot);
      CHECK(got.from == first + (lane + 5) % width);
      CHECK(got.up == std::max(thread - 1, first) + 0.5);
      CHECK(got.next.parts[1] == 2 && got.next.parts[2] == first + (lane + 1) % width);
      CHECK(got.butterfly == long(first + (lane + width / 2) % width) << 40);
      CHECK(got.neighbour == first + width - 1 - lane);
    }
  }
}

// Group g sums its lanes' numbers g % 4 times, so neighbours in a wave make different numbers of collective calls.
__global__ void sumInDivergingGroups(int width, int *out)
{
  const Group group(width);
  const int   rounds = int(threadIdx.x) / width % 4;
  int         total  = 0;

  for (int round = 0; round < rounds; round++) {
    int sum = group.lane();

    for (int mask = 1; mask < width; mask *= 2) sum += group.shuffleXor(sum, mask);
    total += sum + __popcll(group.ballot(true));
  }
  out[threadIdx.x] = total;
}

void groupsMayDiverge()
{
  for (int width = 2; width <= card().waveWidth; width *= 2) {
    const DeviceArray<int> out(blockThreads);

    CHECK_OK(launch(sumInDivergingGroups, {1, blockThreads}, width, out.data()));
    CHECK(out.download() == tabulate<int>(blockThreads, [=](size_t thread) { return thread / width % 4 * width * (width + 1) / 2; }));
  }
}

__global__ void reverseInBlocks(int length, unsigned *entries)
{
  auto     *shared = dynamicShared<unsigned>();
  unsigned *mine   = entries + size_t(blockIdx.x) * length;

  for (int k = int(threadIdx.x); k < length; k += int(blockDim.x)) shared[k] = mine[k];
  __syncthreads();
  for (int k = int(threadIdx.x); k < length; k += int(blockDim.x)) mine[k] = shared[length - 1 - k];
}

void blocksGetAllTheSharedMemory()
{
  constexpr size_t blocks = 5;

  for (const size_t bytes : {size_t(400), card().sharedBytes}) {
    for (const int threads : {1, 100, 1024}) {
      const size_t                length = bytes / sizeof(unsigned);
      const DeviceArray<unsigned> entries(tabulate<unsigned>(blocks * length, [](size_t k) { return k; }));

      CHECK_OK(launch(reverseInBlocks, {blocks, threads, bytes}, length, entries.data()));
      CHECK(entries.download() == tabulate<unsigned>(blocks * length, [=](size_t k) { return k - 2 * (k % length) + length - 1; }));
    }
  }
}

template <class T>
struct Tally {
  T count, bits, least, most, owner, winners, last;
};

template <class T>
__global__ void tallyThreads(Tally<T> *tally)
{
  __shared__ T count;
  const T      thread = T(blockIdx.x) * T(blockDim.x) + T(threadIdx.x);

  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, T(1));
  atomicOr(&tally->bits, T(1) << thread % 20);
  atomicMin(&tally->least, thread + 3);
  atomicMax(&tally->most, thread);
  atomicExch(&tally->last, T(9));
  if (atomicCAS(&tally->owner, T(0), thread + 1) == 0) atomicAdd(&tally->winners, T(1));
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&tally->count, count);
}

template <class T>
void atomicsCountEveryThread()
{
  const DeviceArray<Tally<T>> device(std::vector<Tally<T>>(1, {0, 0, 1000, 0, 0, 0, 0}));

  CHECK_OK(launch(tallyThreads<T>, {7, 100}, device.data()));
  const Tally<T> tally = device.download()[0];

  CHECK(tally.count == 700 && tally.bits == (1 << 20) - 1 && tally.least == 3 && tally.most == 699);
  CHECK(tally.winners == 1 && tally.last == 9);
}

__global__ void countBits(unsigned word, unsigned long long wide, int *out)
{
  out[0] = int(__popc(word));
  out[1] = int(__popcll(wide));
  out[2] = int(__ffs(int(word)));
  out[3] = int(__ffsll(wide));
  out[4] = int(__clz(word));
  out[5] = int(__clz(word & 1));
  out[6] = min(max(waveWidth(), narrowestWave), 100);
}

void bitsAreCounted()
{
  const DeviceArray<int> out(7);

  CHECK_OK(launch(countBits, {1, 1}, 0x0f00, 7ULL << 40, out.data()));
  CHECK(out.download() == std::vector<int>({4, 3, 9, 41, 20, 32, card().waveWidth}));
}

struct alignas(16) Pair {
  double parts[2];
};

template <class T>
__global__ void copyOnce(const T *from, T *to)
{
  to[threadIdx.x] = loadOnce(from + threadIdx.x);
}

template <class T>
void checkLoadOnce()
{
  const auto                       bytes = tabulate<unsigned char>(blockThreads * sizeof(T), scramble);
  const DeviceArray<unsigned char> from(bytes), to(bytes.size());

  CHECK_OK(launch(copyOnce<T>, {1, blockThreads}, reinterpret_cast<const T *>(from.data()), reinterpret_cast<T *>(to.data())));
  CHECK(to.download() == bytes);
}

void anyTypeIsLoadedOnce()
{
  checkLoadOnce<char>();
  checkLoadOnce<short>();
  checkLoadOnce<int>();
  checkLoadOnce<GraftScalar>();
  checkLoadOnce<Pair>();
  checkLoadOnce<Triple>();
}

void badLaunchesAreRefused()
{
  const DeviceArray<unsigned> entries({1, 2});
  const size_t                bytes = entries.bytes();

  CHECK_FAILS(GRAFT_FAILED, "0 blocks", launch(reverseInBlocks, {0, 1, bytes}, 2, entries.data()));
  CHECK_FAILS(GRAFT_FAILED, "4294967297 blocks", launch(reverseInBlocks, {(size_t(1) << 32) + 1, 1, bytes}, 2, entries.data()));
  CHECK_FAILS(GRAFT_FAILED, "cannot launch", launch(reverseInBlocks, {1, 0, bytes}, 2, entries.data()));
  CHECK_FAILS(GRAFT_FAILED, "cannot launch", launch(reverseInBlocks, {1, 1025, bytes}, 2, entries.data()));
  CHECK_FAILS(GRAFT_FAILED, "shared memory", launch(reverseInBlocks, {1, 1, card().sharedBytes + 1}, 2, entries.data()));
  CHECK_OK(launch(reverseInBlocks, {1, 1, bytes}, 2, entries.data()));
  CHECK(entries.download() == std::vector<unsigned>({2, 1}));
}

} // namespace

Tests kernelTests()
{
  return {
      {"collectives work at every width", collectivesWorkAtEveryWidth},
      {"groups may diverge", groupsMayDiverge},
      {"blocks get all the shared memory", blocksGetAllTheSharedMemory},
      {"int atomics count every thread", atomicsCountEveryThread<int>},
      {"unsigned atomics count every thread", atomicsCountEveryThread<unsigned>},
      {"64-bit atomics count every thread", atomicsCountEveryThread<unsigned long long>},
      {"bits are counted", bitsAreCounted},
      {"any type is loaded once", anyTypeIsLoadedOnce},
      {"bad launches are refused", badLaunchesAreRefused},
  };
}

} // namespace graft::test
