#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/inline.hpp>
#include <hxai/household/explained.hpp>
#include <hxai/household/features.hpp>
#include <hxai/parts/list.hpp>
#include <hxai/query/denial.hpp>

namespace hxai {

/// The parts that a box can compute: the library's, and any of a user's own. It goes by their
/// types, so a query brings no code of its own into a box.
class Repertoire {
 public:
  Repertoire() = default;

  /// Throws InputError if two parts share a name.
  template <class... Own>
  Repertoire(Parts<Own...> /*own*/) {
    (add(known<Own>()), ...);
  }

  /// Why it cannot compute that part, which is a `kind` such as "model".
  template <class Facts>
  std::optional<Denial> lack_of(std::string_view kind, const AnyPart<Facts>& part) const {
    if (find(part.type()) != nullptr) return std::nullopt;
    return Denial{Reason::unknown_part,
                  concat("the box does not know the ", kind, ' ', quote(part.name()))};
  }

  /// The same for a request's question and model.
  std::optional<Denial> lack_of(const Request& request) const {
    auto lack = lack_of("question", request.question);
    return lack ? lack : lack_of("model", request.scope.model);
  }

  /// The problem that the scope's model solves, over the complete rows of its period and reference.
  /// Throws NoData if there are none.
  HXAI_INLINE Dataset observe(const Readings& readings, const Scope& scope) const {
    // Not even a lag may reach outside the two.
    const Readings part = readings.during(scope.period, scope.reference);
    Features features{part, scope.period, scope.reference};
    known("model", scope.model).build(scope.model, features);
    return std::move(features).finish();
  }

  Eigen::VectorXd reduce(const Question& question, const Explained& home) const {
    return known("question", question).reduce(question, home);
  }

 private:
  struct Known {
    const std::type_info* type;
    std::string_view name;
    void (*build)(const Model&, Features&) = nullptr;
    Eigen::VectorXd (*reduce)(const Question&, const Explained&) = nullptr;
  };

  HXAI_INLINE static const std::vector<Known>& library() {
    static const auto all = []<class... P>(Parts<P...> /*parts*/) {
      return std::vector{known<P>()...};
    }(LibraryParts{});
    return all;
  }

  void add(const Known& part) {
    if (find([&](const Known& other) { return other.name == part.name; }) != nullptr)
      throw InputError{"two parts are called " + quote(part.name)};
    own_.push_back(part);
  }

  template <class P>
  static Known known() {
    static_assert(QuestionPart<P> || ModelPart<P> || MechanismPart<P>);
    Known part{&typeid(P), P::name};
    if constexpr (ModelPart<P>)
      part.build = [](const Model& model, Features& features) { model.as<P>()->build(features); };
    if constexpr (QuestionPart<P>) {
      part.reduce = [](const Question& question, const Explained& home) -> Eigen::VectorXd {
        return question.as<P>()->reduce(home);
      };
    }
    return part;
  }

  template <class Facts>
  const Known& known(std::string_view kind, const AnyPart<Facts>& part) const {
    if (const auto lack = lack_of(kind, part)) throw InputError{lack->message};
    return *find(part.type());
  }

  template <std::predicate<Known> Matches>
  const Known* find(const Matches& matches) const {
    for (const auto* parts : {&library(), &own_}) {
      if (const auto found = std::ranges::find_if(*parts, matches); found != parts->end())
        return &*found;
    }
    return nullptr;
  }
  const Known* find(const std::type_info& type) const {
    return find([&](const Known& part) { return *part.type == type; });
  }

  std::vector<Known> own_;
};

/// With one of the library's models.
inline Dataset observe(const Readings& readings, const Scope& scope) {
  return Repertoire{}.observe(readings, scope);
}

}  // namespace hxai
