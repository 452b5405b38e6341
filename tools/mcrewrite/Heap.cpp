// Rewriting a function takes about a thousand short-lived blocks of memory, and the next function wants much
// the same ones. So each thread keeps what it frees in lists by size, up to a budget, in front of `malloc`.
// The libraries know nothing of this, and builds with sanitizers leave it out.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace {

constexpr std::size_t kLargestKept = std::size_t{64} << 10;
constexpr std::size_t kBudget = std::size_t{4} << 20;

/// Steps of 16 bytes up to 128, and from there four steps to each power of two.
constexpr std::size_t kGrain = 16, kClasses = 44;
constexpr std::array<std::uint32_t, kClasses> kClassBytes = [] {
  std::array<std::uint32_t, kClasses> sizes{};
  for (std::uint32_t number = 0, bytes = 0; number < kClasses; ++number)
    sizes[number] = bytes += std::max<std::uint32_t>(kGrain, std::bit_floor(bytes) / 4);
  return sizes;
}();
static_assert(kClassBytes.back() == kLargestKept);
constexpr auto kClassByGrains = [] {
  std::array<std::uint8_t, (kLargestKept / kGrain) + 1> classes{};
  for (std::size_t grains = 0; grains < classes.size(); ++grains)
    classes[grains] = std::ranges::lower_bound(kClassBytes, grains * kGrain) - kClassBytes.begin();
  return classes;
}();

std::size_t classOf(std::size_t bytes) { return kClassByGrains[(bytes + kGrain - 1) / kGrain]; }

struct FreeBlock {
  FreeBlock* next;
};

struct Cache {
  std::array<FreeBlock*, kClasses> lists{};
  std::size_t room = kBudget;
};
constinit thread_local Cache cache;

#ifdef __GLIBC__
// A page fault costs as much as rewriting an instruction. So freed pages are not handed back, and past what a
// small file needs the heap asks for huge ones. Threads seldom get past their own lists, so they share that
// heap.
constexpr int kGrowth = 16 << 20, kSmallHeap = 512 << 10;
constinit std::atomic<char*> advisedEnd = nullptr;

[[gnu::constructor]] void tuneMalloc() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_TOP_PAD, kGrowth);
  advisedEnd = static_cast<char*>(sbrk(0)) + kSmallHeap;
}

void noteGrowth() {
  char *from = advisedEnd, *end = static_cast<char*>(sbrk(0));
  if (from == nullptr || end <= from)
    return;
  from -= reinterpret_cast<std::uintptr_t>(from) % getpagesize();
  madvise(from, end - from, MADV_HUGEPAGE);
  advisedEnd = end;
}
#else
void noteGrowth() {}
#endif

[[gnu::noinline]] void* allocate(std::size_t bytes) {
  void* block = std::malloc(bytes);
  if (block == nullptr)
    throw std::bad_alloc();
  noteGrowth();
  return block;
}

} // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (bytes > kLargestKept)
    return allocate(bytes);
  const std::size_t size = classOf(bytes);
  FreeBlock* block = cache.lists[size];
  if (block == nullptr)
    return allocate(kClassBytes[size]);
  cache.lists[size] = block->next;
  __builtin_prefetch(block->next);
  cache.room += kClassBytes[size];
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }

[[gnu::noinline]] void operator delete(void* block, std::size_t bytes) noexcept {
  if (block == nullptr || bytes > kLargestKept || cache.room < kLargestKept) {
    std::free(block);
    return;
  }
  const std::size_t size = classOf(bytes);
  cache.lists[size] = new (block) FreeBlock{cache.lists[size]};
  cache.room -= kClassBytes[size];
}
