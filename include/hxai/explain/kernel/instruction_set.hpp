#pragma once
// All that differs between processors: a vector's width, and how a small table is looked up.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#ifdef __x86_64__
#include <immintrin.h>
#endif

// For a lambda in a kernel, which has the kernel's instruction set only once it is inlined.
#define HXAI_IN_KERNEL __attribute__((always_inline))

namespace hxai {

enum class InstructionSet : std::uint8_t { portable, avx2, avx512 };
constexpr std::array<std::string_view, 3> names_of(InstructionSet /*tag*/) {
  return {"portable", "avx2", "avx512"};
}

/// The widest that this processor has. It has all before that one too.
inline InstructionSet best_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return InstructionSet::avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return InstructionSet::avx2;
#endif
  return InstructionSet::portable;
}

namespace kernel {

/// Rows are padded to a multiple of this, and so are tables.
inline constexpr std::size_t max_lanes = 16;

/// A row's pattern has a bit for each condition that it misses. Six fit a table in registers.
using Pattern = std::int32_t;
inline constexpr std::size_t max_bits = 6;
inline constexpr std::size_t max_patterns = std::size_t{1} << max_bits;

/// A vector of floats, and how to take one at any address.
template <std::size_t Lanes>
struct Vectors {
  static constexpr std::size_t lanes = Lanes;
  // GCC drops these attributes from an alias that depends on a template's parameter.
  // NOLINTBEGIN(modernize-use-using)
  typedef float Floats __attribute__((vector_size(Lanes * sizeof(float))));
  typedef float Stored __attribute__((vector_size(Lanes * sizeof(float)), aligned(4), may_alias));
  // NOLINTEND(modernize-use-using)

  // NOLINTNEXTLINE(readability-non-const-parameter): the result is written to
  [[gnu::always_inline]] static Stored& at(float* first) {
    return *reinterpret_cast<Stored*>(first);
  }
  [[gnu::always_inline]] static const Stored& at(const float* first) {
    return *reinterpret_cast<const Stored*>(first);
  }
};

// A kernel's `run` is always inlined, so each set's `run` compiles it for that set. Each `add` does
// sums[row] += table[patterns[row]].

struct Portable : Vectors<4> {
  template <class Kernel, class... Arguments>
  [[gnu::noinline]] static void run(Kernel& kernel, Arguments... arguments) {
    kernel.template run<Portable>(arguments...);
  }

  static void add(const float* __restrict table, std::size_t /*bits*/,
                  const Pattern* __restrict patterns, float* __restrict sums, std::size_t rows) {
    for (std::size_t row = 0; row < rows; ++row) sums[row] += table[patterns[row]];
  }
};

#ifdef __x86_64__

// NOLINTBEGIN(portability-simd-intrinsics)
struct Avx2 : Vectors<8> {
  template <class Kernel, class... Arguments>
  [[gnu::target("avx2,fma"), gnu::noinline]] static void run(Kernel& kernel,
                                                             Arguments... arguments) {
    kernel.template run<Avx2>(arguments...);
  }

  [[gnu::target("avx2")]] static void add(const float* table, std::size_t bits,
                                          const Pattern* patterns, float* sums, std::size_t rows) {
    if (bits <= 4) {
      add<4>(table, patterns, sums, rows);
    } else {
      (bits == 5 ? add<5> : add<6>)(table, patterns, sums, rows);
    }
  }

 private:
  template <int Bits>
  [[gnu::target("avx2")]] static __m256 look_up(const float* table, __m256i patterns) {
    if constexpr (Bits == 3) {
      return _mm256_permutevar8x32_ps(_mm256_loadu_ps(table), patterns);
    } else {
      return _mm256_blendv_ps(look_up<Bits - 1>(table, patterns),
                              look_up<Bits - 1>(table + (1 << (Bits - 1)), patterns),
                              _mm256_castsi256_ps(_mm256_slli_epi32(patterns, 32 - Bits)));
    }
  }

  template <int Bits>
  [[gnu::target("avx2")]] static void add(const float* __restrict table, const Pattern* patterns,
                                          float* __restrict sums, std::size_t rows) {
    for (std::size_t row = 0; row < rows; row += 8) {
      const __m256i eight = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(patterns + row));
      _mm256_storeu_ps(sums + row, _mm256_loadu_ps(sums + row) + look_up<Bits>(table, eight));
    }
  }
};

struct Avx512 : Vectors<16> {
  template <class Kernel, class... Arguments>
  [[gnu::target("avx512f"), gnu::noinline]] static void run(Kernel& kernel,
                                                            Arguments... arguments) {
    kernel.template run<Avx512>(arguments...);
  }

  [[gnu::target("avx512f")]] static void add(const float* table, std::size_t bits,
                                             const Pattern* patterns, float* sums,
                                             std::size_t rows) {
    const __m512 first = _mm512_loadu_ps(table);
    const __m512 second = bits > 4 ? _mm512_loadu_ps(table + 16) : first;
    const __m512 third = bits > 5 ? _mm512_loadu_ps(table + 32) : first;
    const __m512 fourth = bits > 5 ? _mm512_loadu_ps(table + 48) : first;
    for (std::size_t row = 0; row < rows; row += 16) {
      const __m512i sixteen = _mm512_loadu_si512(patterns + row);
      __m512 found = _mm512_permutex2var_ps(first, sixteen, second);
      if (bits > 5) {
        found = _mm512_mask_blend_ps(_mm512_test_epi32_mask(sixteen, _mm512_set1_epi32(32)), found,
                                     _mm512_permutex2var_ps(third, sixteen, fourth));
      }
      _mm512_storeu_ps(sums + row, _mm512_loadu_ps(sums + row) + found);
    }
  }
};
// NOLINTEND(portability-simd-intrinsics)

#endif

template <class Kernel, class... Arguments>
void run_on([[maybe_unused]] InstructionSet set, Kernel& kernel, Arguments... arguments) {
#ifdef __x86_64__
  if (set != InstructionSet::portable) {
    (set == InstructionSet::avx512 ? Avx512::run<Kernel, Arguments...>
                                   : Avx2::run<Kernel, Arguments...>)(kernel, arguments...);
    return;
  }
#endif
  Portable::run(kernel, arguments...);
}

}  // namespace kernel
}  // namespace hxai
