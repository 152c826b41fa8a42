#pragma once

// HXAI_INLINE is `inline`, on a function of <hxai/basics.hpp> with much code behind it. A program
// that links hxai::precompiled calls that library's copy instead: with these attributes g++ neither
// emits the body nor follows it to what it calls. HXAI_INSTANCE does the same for a template.
#if defined(HXAI_PRECOMPILING) && !defined(__clang__)
#define HXAI_INLINE [[gnu::used]] inline
#define HXAI_INSTANCE template
#elif defined(HXAI_PRECOMPILED) && !defined(__clang__)
#define HXAI_INLINE [[gnu::gnu_inline, gnu::optimize("O0")]] inline
#define HXAI_INSTANCE template <>  // `extern template` would still instantiate it, for inlining
#else
#define HXAI_INLINE inline
#endif
