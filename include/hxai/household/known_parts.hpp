#pragma once

#include <hxai/household/repertoire.hpp>
#include <hxai/query/catalogue.hpp>

namespace hxai {

/// The parts of a box that is sent its queries as text: it reads them by name, and computes them.
struct KnownParts : Catalogue, Repertoire {
  template <class... Own>
  KnownParts(Parts<Own...> own = {}) : Catalogue{own}, Repertoire{own} {}
};

}  // namespace hxai
