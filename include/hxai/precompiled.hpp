#pragma once

// What hxai::precompiled compiles once, in place of every program: the functions that are marked
// HXAI_INLINE, and the commonest box.

#include <hxai/basics.hpp>

#ifdef HXAI_INSTANCE
namespace hxai {

namespace detail {
using UsualAccountant = IcaAccountant<MemoryLedger>;
using UsualBox = PrivateDataBox<TreeShap, LocalSummarizer, UsualAccountant>;
}  // namespace detail

HXAI_INSTANCE Question::Question(const Drivers&);
HXAI_INSTANCE detail::UsualAccountant::IcaAccountant(Epsilon, MemoryLedger);
HXAI_INSTANCE detail::UsualBox::PrivateDataBox(Readings, TreeShap, LocalSummarizer,
                                               detail::UsualAccountant, Repertoire);
HXAI_INSTANCE void detail::UsualBox::accept(const Agreement&);
HXAI_INSTANCE Outcome<ReleaseOf<LocalSummarizer>> detail::UsualBox::answer(const Query&);

}  // namespace hxai
#endif
