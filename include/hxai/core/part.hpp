#pragma once
// What questions, household models and mechanisms have in common.

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>

#include <hxai/core/canonical.hpp>

namespace hxai {

/// A type with a `name`. If it has settings, `parameters()` gives them and `from` takes them back.
/// The name is checked first, so that copying an AnyPart does not ask whether it can be copied.
template <class P>
concept Part = std::convertible_to<decltype(P::name), std::string_view> && std::copyable<P> && std::default_initializable<P> &&
               (requires(const P& part) { part.parameters(); } == requires(const Parameters& given) { P::from(given); });

/// Some parts, by type. A party is given a user's own this way, and always knows the library's.
template <Part... P>
struct Parts {};

template <Part P>
P part_from(const Parameters& parameters) {
  if constexpr (requires { P::from(parameters); }) return P::from(parameters);
  return P{};
}

/// The name and parameters of a part that this party does not know. It can only be denied.
struct UnknownPart {
  std::string name;
  Parameters parameters;
};

/// A part of any type, with its public `Facts`. It is made anew from its parameters, so what is
/// computed can depend on nothing but what is signed.
template <class Facts>
class AnyPart {
 public:
  explicit AnyPart(UnknownPart part) : AnyPart{std::move(part), typeid(void), nullptr, {}} {}

  const std::string& name() const { return state_->written.name; }
  const Parameters& parameters() const { return state_->written.parameters; }
  const Facts& facts() const { return state_->facts; }
  /// That of void if it is unknown.
  const std::type_info& type() const { return *state_->type; }

  /// Null if it is of another type.
  template <Part P>
  const P* as() const {
    return type() == typeid(P) ? static_cast<const P*>(state_->value.get()) : nullptr;
  }

  /// As a query holds it.
  Parameters written() const {
    Parameters all = parameters();
    all.set("kind", name());
    return all;
  }

  friend bool operator==(const AnyPart& a, const AnyPart& b) {
    return a.type() == b.type() && a.written().json() == b.written().json();
  }

 protected:
  template <Part P>
  AnyPart(const P& part, Facts (*facts_of)(const P&)) {
    const auto value = std::make_shared<const P>(part_from<P>(parameters_of(part)));
    *this = {{std::string{P::name}, parameters_of(*value)}, typeid(P), value, facts_of(*value)};
  }

 private:
  struct State {
    UnknownPart written;
    const std::type_info* type;
    std::shared_ptr<const void> value;
    Facts facts;
  };

  [[gnu::noinline]] AnyPart(UnknownPart part, const std::type_info& type,
                            std::shared_ptr<const void> value, Facts facts)
      : state_{std::make_shared<const State>(
            State{std::move(part), &type, std::move(value), std::move(facts)})} {
    check_name("part", name());
    if (parameters().has("kind")) throw InputError{R"(no parameter may be called "kind")"};
  }

  /// A delta is signed too, so that parties whose mechanisms differ in it do not work together.
  template <Part P>
  static Parameters parameters_of(const P& part) {
    Parameters given;
    if constexpr (requires { part.parameters(); }) given = part.parameters();
    if constexpr (requires { double{part.delta}; }) {
      if (part.delta != 0) given.set("delta", part.delta);
    }
    return given;
  }

  std::shared_ptr<const State> state_;
};

}  // namespace hxai
