#pragma once

#include <map>
#include <ranges>
#include <string>
#include <tuple>
#include <type_traits>

#include <hxai/parts/list.hpp>

namespace hxai {

/// The parts that a party knows by name: the library's, and any of a user's own.
class Catalogue {
 public:
  /// Throws InputError if two of a kind share a name.
  template <class... Own>
  Catalogue(Parts<Own...> own = {}) {
    add_all(LibraryParts{});
    add_all(own);
  }

  /// For reading a request as it was written, whatever its names have come to mean.
  static Catalogue empty() {
    Catalogue none;
    none.readers_ = {};
    return none;
  }

  /// A Question, a Model or a Mechanism. It is an unknown one if none has that name.
  template <class Any>
  Any read(const std::string& name, const Parameters& parameters) const {
    const auto& readers = std::get<Readers<Any>>(readers_);
    const auto found = readers.find(name);
    return found != readers.end() ? found->second(&parameters) : Any{UnknownPart{name, parameters}};
  }

  /// One with its default parameters. Throws InputError, which says `what` was sought, if it is
  /// unknown.
  template <class Any>
  Any usual(std::string_view what, const std::string& name) const {
    const auto& readers = std::get<Readers<Any>>(readers_);
    if (readers.contains(name)) return readers.at(name)(nullptr);
    throw InputError{concat("unknown ", what, ' ', quote(name), "; choose from ",
                            join(std::views::keys(readers)))};
  }

 private:
  template <class Any>
  using Readers = std::map<std::string, Any (*)(const Parameters*)>;

  template <class... P>
  void add_all(Parts<P...> /*parts*/) {
    (add<P>(), ...);
  }

  template <class P>
  void add() {
    static_assert(QuestionPart<P> || ModelPart<P> || MechanismPart<P>);
    using Any = std::conditional_t<QuestionPart<P>, Question,
                                   std::conditional_t<ModelPart<P>, Model, Mechanism>>;
    const auto read = [](const Parameters* given) -> Any {
      return given != nullptr ? part_from<P>(*given) : P{};
    };
    if (!std::get<Readers<Any>>(readers_).emplace(P::name, read).second)
      throw InputError{"two parts are called " + quote(P::name)};
  }

  std::tuple<Readers<Question>, Readers<Model>, Readers<Mechanism>> readers_;
};

}  // namespace hxai
