#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/core/epsilon.hpp>
#include <hxai/core/part.hpp>
#include <hxai/core/when.hpp>
#include <hxai/query/model.hpp>

namespace hxai {

enum class QueryClass : std::uint8_t { general, specific };

constexpr std::array<std::string_view, 2> names_of(QueryClass /*tag*/) {
  return {"general", "specific"};
}

/// What a household's values are together. It decides their bound, and how an answer is told.
enum class Values : std::uint8_t {
  apart,            ///< Their sum means nothing.
  parts_of_excess,  ///< They add up to how far the target is above its average.
  parts_of_target,  ///< They add up to the target, with its average as "usual" unless it is a sum.
  one_vote,         ///< At most one is 1, and the others 0.
  vote_each,        ///< Each is 0 or 1.
};

/// What anyone may know of a question. Agreements go by it.
struct QuestionFacts {
  std::chrono::minutes granularity;  ///< The shortest part of a day that its answer sets apart.
  QueryClass queries = QueryClass::general;
  bool is_by_time = false;            ///< Its labels are the times of day, that far apart.
  std::vector<std::string> labels{};  ///< Or these. With neither, they are the model's players.
  std::string unit{};                 ///< Of its values under a cap, if not the model's.
  bool is_cap_on_mean = false;        ///< Of the values' magnitudes, in place of their sum.
  bool is_of_target = false;          ///< It uses the measured target alone, and so no category.
  Values values = Values::apart;
  std::optional<When> when{};  ///< The times that it averages over.

  /// For a general question by player about those times.
  static QuestionFacts about(When when, Values values) {
    return {.granularity = when.granularity(), .values = values, .when = std::move(when)};
  }

  bool has_chosen_hours() const { return when && !when->hours.empty(); }

  /// Whether a few homes are apt to be many times as large as the rest.
  bool has_long_tail() const { return values == Values::parts_of_target || has_chosen_hours(); }
};

/// Says what is asked of each household. With a `cap` its values are held under that, and without
/// one they are shares. A parameter called "categories" lists those that it singles out. Its
/// `reduce(home)` turns an `Explained` into a value for each label; as a template it is compiled
/// only where there are readings.
template <class Q>
concept QuestionPart = Part<Q> && requires(const Q& question, const ModelFacts& model) {
  { question.epsilon } -> std::convertible_to<Epsilon>;
  { question.facts() } -> std::same_as<QuestionFacts>;
  { question.quantity(model) } -> std::convertible_to<std::string>;
};

template <class Q>
concept CappedQuestion = requires(const Q& question) { question.cap; };

/// A question of any type. The epsilon and the cap are held here, as no value depends on them.
class Question : public AnyPart<QuestionFacts> {
 public:
  explicit Question(UnknownPart part) : AnyPart{std::move(part)} {}

  template <QuestionPart Q>
  Question(const Q& question)
      : AnyPart{question, +[](const Q& own) { return own.facts(); }},
        epsilon{question.epsilon},
        has_cap_{CappedQuestion<Q>},
        quantity_{[](const Question& self, const ModelFacts& model) -> std::string {
          return self.as<Q>()->quantity(model);
        }} {
    if constexpr (CappedQuestion<Q>) cap = question.cap;
    if constexpr (requires { question.coarser(whole_day); }) {
      coarser_ = [](const Question& self, std::chrono::minutes step) -> Question {
        return self.as<Q>()->coarser(step);
      };
    }
  }

  Epsilon epsilon;
  double cap = 1;  ///< It stays 1 for shares.

  bool has_cap() const { return has_cap_; }
  bool is_by_time() const { return facts().is_by_time; }
  bool is_by_player() const { return !is_by_time() && facts().labels.empty(); }

  /// What its values are, in words.
  std::string quantity(const ModelFacts& model) const {
    return quantity_ != nullptr ? quantity_(*this, model) : name();
  }

  Question at(Epsilon other) const {
    Question changed = *this;
    changed.epsilon = other;
    return changed;
  }

  /// Its form for a longer step than its granularity, if it has one, and else itself.
  Question coarser(std::chrono::minutes step) const {
    if (coarser_ == nullptr || step <= facts().granularity) return *this;
    Question other = coarser_(*this, step).at(epsilon);
    other.cap = cap;
    return other;
  }

  friend bool operator==(const Question&, const Question&) = delete;

 private:
  bool has_cap_ = true;
  std::string (*quantity_)(const Question&, const ModelFacts&) = nullptr;
  Question (*coarser_)(const Question&, std::chrono::minutes) = nullptr;
};

/// How the library's questions speak of a signed SHAP value.
inline std::string excess_of(const ModelFacts& model) {
  return model.target + " above a household's own average";
}

}  // namespace hxai
