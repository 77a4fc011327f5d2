#include "features/formulas/formula.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <utility>

#include "base/text.h"
#include "model/series/tag_meaning.h"

namespace loupe {
namespace {

constexpr size_t kLongestFormula = 1000;
constexpr int kDeepestFormula = 50;

constexpr auto kOfOne =
    std::to_array<std::string_view>({"abs", "sqrt", "exp", "log", "log2", "log10", "rate", "diff",
                                     "sum", "best", "lowest", "highest", "baseline"});
constexpr auto kOfTwo = std::to_array<std::string_view>({"min", "max"});

bool BeginsName(unsigned char c) { return std::isalpha(c) != 0 || c == '_' || c >= 0x80; }
bool IsInName(unsigned char c) {
  return BeginsName(c) || std::isdigit(c) != 0 || c == '/' || c == '.' || c == ':' || c == '@';
}

// After a mistake it reads no further, and what it returns is not used.
class FormulaParser {
 public:
  FormulaParser(std::string_view text, const std::vector<std::string>& known)
      : text_(text), known_(known) {}

  Formula Run() {
    if (text_.size() > kLongestFormula) {
      Fail(0, text_.size(), "A formula may have " + WithCommas(kLongestFormula) + " characters.");
    }
    formula_.root = Sum();
    if (Peek() != '\0')
      Fail(at_, at_ + 1,
           Peek() == ')' ? "This bracket closes nothing."
                         : "An operator is missing here. Put a name with spaces in quotes.");
    if (formula_.metrics.empty())
      Fail(0, text_.size(), "A formula needs a metric of the run itself.");
    return std::move(formula_);
  }

 private:
  uint32_t UnitsBefore(size_t at) const {
    uint32_t units = 0;
    for (const unsigned char c : text_.substr(0, at))
      units += c >= 0xF0 ? 2 : (c & 0xC0) == 0x80 ? 0 : 1;
    return units;
  }

  Term Fail(size_t from, size_t to, std::string message) {
    if (!formula_.mistake)
      formula_.mistake = {UnitsBefore(from), UnitsBefore(to), std::move(message)};
    at_ = text_.size();
    return {};
  }

  char Peek() {
    while (at_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[at_])) != 0) ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool Take(std::string_view sign) {
    Peek();
    if (!text_.substr(at_).starts_with(sign)) return false;
    at_ += sign.size();
    return true;
  }

  static Term Call(std::string name, Term first, std::optional<Term> second = std::nullopt) {
    Term call{Term::Kind::kCall, 0, std::move(name)};
    call.operands.push_back(std::move(first));
    if (second) call.operands.push_back(*std::move(second));
    return call;
  }

  Term Chain(std::string_view signs, Term (FormulaParser::*operand)()) {
    Term left = (this->*operand)();
    while (Peek() != '\0' && signs.find(Peek()) != std::string_view::npos) {
      std::string sign(1, text_[at_++]);
      left = Call(std::move(sign), std::move(left), (this->*operand)());
    }
    return left;
  }

  Term Sum() { return Chain("+-", &FormulaParser::Product); }
  Term Product() { return Chain("*/", &FormulaParser::Power); }

  Term Power() {
    if (++depth_ > kDeepestFormula) return Fail(at_, at_ + 1, "This is nested too deeply.");
    Term term = Take("-") ? Call("neg", Power()) : Atom();
    if (Take("^") || Take("**")) term = Call("^", std::move(term), Power());
    --depth_;
    return term;
  }

  Term Closed(Term term, size_t opening) {
    return Take(")") ? std::move(term)
           : Peek() == '\0'
               ? Fail(opening, opening + 1, "This bracket is not closed.")
               : Fail(at_, at_ + 1, "An operator or a closing bracket is missing here.");
  }

  Term Atom() {
    const auto first = static_cast<unsigned char>(Peek());
    const size_t begin = at_;
    if (Take("(")) return Closed(Sum(), begin);
    if (first == '"' || first == '\'' || first == '`') {
      const size_t end = text_.find(text_[begin], begin + 1);
      if (end == std::string_view::npos) return Fail(begin, begin + 1, "This quote is not closed.");
      at_ = end + 1;
      return MetricTerm(std::string(text_.substr(begin + 1, end - begin - 1)), begin);
    }
    if (std::isdigit(first) != 0 || first == '.') {
      const std::string rest(text_.substr(begin));
      char* end = nullptr;
      const double number = std::strtod(rest.c_str(), &end);
      at_ += end - rest.c_str();
      if (at_ > begin) return {Term::Kind::kNumber, number};
    }
    if (!BeginsName(first))
      return Fail(begin, begin + 1, "A metric, a number or a bracket is missing here.");
    while (at_ < text_.size() && IsInName(text_[at_])) ++at_;
    while (text_[at_ - 1] == '/') --at_;
    const std::string name(text_.substr(begin, at_ - begin));
    if (name == "step" || name == "time")
      return {name == "step" ? Term::Kind::kStep : Term::Kind::kTime};
    return Peek() == '(' ? Function(name, begin) : MetricTerm(name, begin);
  }

  Term MetricTerm(const std::string& name, size_t begin) {
    if (!known_.empty() && std::ranges::count(known_, name) == 0) {
      const auto begins_so = std::ranges::find_if(known_, [&](const std::string& other) {
        return text_.substr(begin).starts_with(other) && other.size() > name.size();
      });
      const std::string hint =
          begins_so != known_.end()             ? " Write " + Quoted(*begins_so) + " in quotes."
          : name.find('/') != std::string::npos ? " To divide, put spaces around the /."
                                                : "";
      return Fail(begin, begin + name.size() + (BeginsName(text_[begin]) ? 0 : 2),
                  "No run has a metric " + Quoted(name) + "." + hint);
    }
    std::vector<std::string>& names = in_baseline_ ? formula_.baseline_metrics : formula_.metrics;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
    return {Term::Kind::kMetric, 0, name, {}, in_baseline_};
  }

  Term Function(std::string name, size_t begin) {
    const size_t end = begin + name.size();
    const bool takes_two = std::ranges::count(kOfTwo, name) > 0;
    if (!takes_two && std::ranges::count(kOfOne, name) == 0) {
      std::string all;
      for (const std::string_view function : kOfOne) all.append(function).append(", ");
      return Fail(begin, end,
                  "There is no function " + Quoted(name) + ". There are " + all +
                      "min and max. Put a name with brackets in quotes.");
    }
    const size_t opening = at_++;
    const bool was_in_baseline = std::exchange(in_baseline_, in_baseline_ || name == "baseline");
    Term first = Sum();
    in_baseline_ = was_in_baseline;
    if (takes_two != Take(",")) {
      return Fail(begin, end,
                  takes_two
                      ? name + " takes two values. For the best so far, use lowest or highest."
                      : name + " takes one value.");
    }
    if (name == "baseline") return Closed(std::move(first), opening);
    if (name == "best") {
      const std::optional<Goal> goal =
          first.kind == Term::Kind::kMetric ? MeaningOf(first.name).goal : std::nullopt;
      if (!goal)
        return Fail(begin, end,
                    "Which way is better is not known for this. Use lowest or highest.");
      name = goal == Goal::kMin ? "lowest" : "highest";
    }
    return Closed(Call(name, std::move(first), takes_two ? std::optional(Sum()) : std::nullopt),
                  opening);
  }

  std::string_view text_;
  const std::vector<std::string>& known_;
  Formula formula_;
  size_t at_ = 0;
  int depth_ = 0;
  bool in_baseline_ = false;
};

}  // namespace

Formula ParseFormula(std::string_view text, const std::vector<std::string>& known) {
  return FormulaParser(text, known).Run();
}

}  // namespace loupe
