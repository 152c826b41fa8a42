#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <utility>

#include <Eigen/Core>

#include <hxai/accountant/accountant.hpp>
#include <hxai/household/statistics.hpp>
#include <hxai/privacy/release.hpp>
#include <hxai/query/layout.hpp>

namespace hxai {

/// What a household has made public of its readings and its box.
struct Declared {
  Categories categories;
  TimeZone clock;
  Repertoire parts{};
};

/// Why a summarizer cannot answer a request.
template <Summarizer S>
std::optional<Denial> misfit_of(const S& summarizer, const Request& request) {
  if (request.trust() != trust_of<typename S::Payload>) {
    return Denial{Reason::untrusted,
                  "this box does not answer under " + to_string(request.trust()) + " trust"};
  }
  if (request.scope.mechanism == mechanism_of(summarizer)) return std::nullopt;
  return Denial{Reason::unknown_part,
                "this box's mechanism is " + mechanism_of(summarizer).written().json()};
}

/// A summarizer that can take another mechanism gets the request's, if that is its own set for a
/// series. With the default it takes Gaussian noise too, if the household's delta is accounted for.
template <Summarizer S>
decltype(auto) summarizer_for(const S& own, const Request& request, bool charges_delta) {
  if constexpr (requires {
                  { own.with(request.scope.mechanism) } -> std::same_as<S>;
                }) {
    const Mechanism& asked = request.scope.mechanism;
    const bool is_own = asked.shared(1) == own.mechanism.shared(1) ||
                        (charges_delta && is_plain_laplace(own.mechanism) &&
                         asked.as<GaussianMechanism>() != nullptr);
    return S{is_own ? own.with(asked) : own};
  } else {
    return (own);  // NOLINT(readability-redundant-parentheses): they make it a reference
  }
}

/// Every box takes three steps: decide, compute and commit. This is the first and the last, which
/// see no readings. `statistic_of` computes.
template <Accountant A>
class Gate {
 public:
  /// Why else a query that has this layout cannot be answered.
  using Check = std::function<std::optional<Denial>(const Layout&)>;

  Gate(Declared declared, A accountant)
      : declared_{std::move(declared)}, accountant_{std::move(accountant)} {}

  /// Whether the box can answer at all. It leaves no record.
  Outcome<Layout> fit(const Query& query) const {
    if (auto lack = declared_.parts.lack_of(query.request())) return *std::move(lack);
    if (query.request().unknown_part())
      return *declared_.parts.lack_of("mechanism", query.scope().mechanism);
    try {
      return layout_for(declared_.categories, declared_.clock, query);
    } catch (const InputError& misfit) {
      return Denial{Reason::out_of_scope, misfit.what()};
    }
  }

  /// The same, and a denial goes on the record if the accountant keeps one.
  Outcome<Layout> decide(const Query& query, const Check& check) {
    auto layout = fit(query);
    const auto misfit = layout ? check(*layout) : layout.denial();
    if (!misfit) return layout;
    if constexpr (requires { accountant_.refuse(query, *misfit); })
      return accountant_.refuse(query, *misfit);
    return *misfit;
  }

  /// Bound, noise and charge, with the encoded release as the result. `values` is called only if
  /// the query is to be charged, and must not throw.
  template <Summarizer S>
  Outcome<Bytes> commit(const Query& query, const Layout& layout, const S& summarizer,
                        const std::function<Eigen::VectorXd()>& values) {
    if (auto misfit = misfit_of(summarizer, query.request())) return *std::move(misfit);
    return fitted(accountant_.spend(query, [&](Receipt receipt) {
      Randomness secure;
      return ReleaseOf<S>::draw(summarizer, layout.bound().enforce(values()), layout.digest(),
                                std::move(receipt), secure)
          .encode();
    }));
  }

  /// Mends a denial's alternative: an agreement over several zones may permit categories that this
  /// one lacks.
  template <class T>
  Outcome<T> fitted(Outcome<T> outcome) const {
    if (outcome || !outcome.denial().alternative) return outcome;
    Denial denial = outcome.denial();
    auto& named = denial.alternative->scope.categories;
    const auto lacking = std::erase_if(
        named, [&](const auto& name) { return !declared_.categories.contains(name); });
    if (lacking > 0 && named.empty()) denial.alternative.reset();
    return denial;
  }

  const Declared& declared() const { return declared_; }
  A& accountant() { return accountant_; }
  const A& accountant() const { return accountant_; }

 private:
  Declared declared_;
  A accountant_;
};

}  // namespace hxai
