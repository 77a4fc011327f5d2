#include "model/training/secrets.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/decimal.h"

namespace loupe {
namespace {

bool IsAlnum(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsCapital(char c) { return c >= 'A' && c <= 'Z'; }
bool IsOfName(char c) { return IsAlnum(c) || c == '_' || c == '-'; }

// `words` has a space before and after each word.
bool IsAmong(Bytes word, Bytes words) {
  return !word.empty() && words.find(" " + std::string(word) + " ") != Bytes::npos;
}

// "hubToken2" and "HUB_TOKEN" both give "hub" and "token".
std::vector<std::string> WordsOf(Bytes name) {
  std::vector<std::string> words;
  const auto is_letter = [](char c) { return IsAlnum(c) && !IsDigit(c); };
  for (size_t i = 0; i < name.size(); ++i) {
    if (!is_letter(name[i])) continue;
    if (i == 0 || !is_letter(name[i - 1]) || (IsCapital(name[i]) && !IsCapital(name[i - 1]))) {
      words.emplace_back();
    }
    words.back() += static_cast<char>(std::tolower(name[i]));
  }
  return words;
}

constexpr Bytes kSecretWords =
    " password passwords passwd pwd passphrase secret secrets credential credentials apikey "
    "apitoken accesskey secretkey privatekey accesstoken authtoken authorization pgpassword ";
constexpr Bytes kBeforeSecretKey =
    " api access private account auth license subscription encryption signing wandb openai "
    "anthropic comet neptune hf aws azure ssh ";
constexpr Bytes kBeforeSecretToken =
    " api access auth oauth bearer refresh session security hub hf huggingface github gh gitlab "
    "git wandb neptune mlflow tracking databricks slack telegram discord bot sas ";
constexpr Bytes kBeforeVocabularyToken =
    " bos eos eot pad padding unk sep cls class mask start end stop special image img video audio "
    "vision boi eoi blank delimiter placeholder initializer instance prefix suffix first last ";
constexpr Bytes kAboutSecret =
    " file path dir env var name type kind id ids length len size url uri mode method format user "
    "username region provider source header ";

// Only this much of a key is looked at, so that a long one costs no more for each value under it.
std::string EndOfKey(Bytes key) {
  constexpr size_t kLongestKey = 200;
  return std::string(key.substr(key.size() - std::min(key.size(), kLongestKey)));
}

enum class Secrecy { kNone, kIfRandom, kCertain };

// "token" is also a word of a vocabulary, and "key" one of a dict or of attention.
Secrecy SecrecyOf(Bytes key) {
  const std::vector<std::string> words = WordsOf(key);
  if (words.empty() || IsAmong(words.back(), kAboutSecret)) return Secrecy::kNone;
  for (size_t i = 0; i < words.size(); ++i) {
    const Bytes before = i == 0 ? Bytes() : words[i - 1];
    if (IsAmong(words[i], kSecretWords) ||
        (IsAmong(words[i], " key keys ") && IsAmong(before, kBeforeSecretKey)) ||
        (IsAmong(words[i], " token tokens ") && IsAmong(before, kBeforeSecretToken))) {
      return Secrecy::kCertain;
    }
  }
  const Bytes before = words.size() > 1 ? words[words.size() - 2] : Bytes();
  if (words.back() == "token" && !IsAmong(before, kBeforeVocabularyToken)) {
    const bool is_alone = WordsOf(key.substr(key.find_last_of("./") + 1)).size() == 1;
    return is_alone ? Secrecy::kCertain : Secrecy::kIfRandom;
  }
  if (words.back() == "pass" && IsAmong(before, " db smtp mail ftp proxy user admin ")) {
    return Secrecy::kCertain;
  }
  return IsAmong(words.back(), " key auth pat sig signature ") ? Secrecy::kIfRandom
                                                               : Secrecy::kNone;
}

bool IsPlaceholder(Bytes text) {
  const auto is_between = [text](Bytes open, char close) {
    return text.starts_with(open) && text.ends_with(close);
  };
  const auto is_of_variable = [](char c) { return IsCapital(c) || c == '_'; };
  return text.find_first_not_of("*?x. ") == Bytes::npos || text == kMask || is_between("<", '>') ||
         is_between("[", ']') || is_between("${", '}') || is_between("{{", '}') ||
         (text[0] == '$' && std::ranges::all_of(text.substr(1), is_of_variable)) ||
         IsAmong(text, " None none null true false True False ");
}

// A key has a long stretch of letters and digits, unlike "val/top1_accuracy". A UUID's has 12.
bool LooksRandom(Bytes text) {
  constexpr size_t kLeastStretch = 12;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = std::find_if_not(at, text.end(), IsAlnum);
    const Bytes stretch(at, end);
    if (stretch.size() >= 2 * kLeastStretch ||
        (stretch.size() >= kLeastStretch && std::ranges::count_if(stretch, IsDigit) > 1)) {
      return true;
    }
    at = std::find_if(end, text.end(), IsAlnum);
  }
  return false;
}

bool IsSecret(Secrecy secrecy, Bytes text) {
  if (secrecy == Secrecy::kNone || IsPlaceholder(text)) return false;
  return secrecy == Secrecy::kCertain || LooksRandom(text);
}

bool HasSecretShape(Bytes word) {
  struct Shape {
    Bytes prefix;
    size_t least_size;
  };
  constexpr std::array<Shape, 22> kShapes = {{
      {"hf_", 23},   {"api_org_", 28}, {"sk-", 23},   {"sk_live_", 24},    {"ghp_", 24},
      {"gho_", 24},  {"ghu_", 24},     {"ghs_", 24},  {"github_pat_", 31}, {"glpat-", 26},
      {"xoxb-", 20}, {"xoxp-", 20},    {"xapp-", 20}, {"wandb_v1_", 29},   {"AIza", 39},
      {"AKIA", 20},  {"ASIA", 20},     {"gsk_", 24},  {"r8_", 30},         {"pypi-", 40},
      {"dapi", 36},  {"eyJ", 18},
  }};
  return std::ranges::any_of(kShapes, [word](const Shape& shape) {
    if (!word.starts_with(shape.prefix) || word.size() < shape.least_size) return false;
    const Bytes rest = word.substr(shape.prefix.size());
    const bool is_one_stretch = std::ranges::all_of(rest, IsAlnum);
    return !IsPlaceholder(rest) && (is_one_stretch || LooksRandom(rest));
  });
}

// Copies a text from left to right, and leaves out its secrets.
class TextMasker {
 public:
  explicit TextMasker(Bytes text) : text_(text) {}

  std::string Masked() {
    while (at_ < text_.size()) {
      const size_t begin = at_;
      while (at_ < text_.size() && IsOfName(text_[at_])) ++at_;
      if (at_ == begin) {
        ++at_;
      } else {
        AfterWord(begin, text_.substr(begin, at_ - begin));
      }
    }
    return out_.append(text_.substr(copied_));
  }

 private:
  static constexpr Bytes kEndOfValue = " \t\r\n\"'&;,|)]}";

  size_t Next(Bytes any_of, size_t from) const {
    return std::min(text_.find_first_of(any_of, from), text_.size());
  }
  size_t Past(Bytes any_of, size_t from) const {
    return std::min(text_.find_first_not_of(any_of, from), text_.size());
  }

  void Mask(size_t begin, size_t end) {
    out_.append(text_.substr(copied_, begin - copied_)).append(kMask);
    at_ = copied_ = end;
  }

  void AfterWord(size_t begin, Bytes word) {
    const Bytes rest = text_.substr(at_);
    if (HasSecretShape(word)) {
      // A JSON web token has three parts, with dots between them.
      while (word[0] == 'e' && at_ < text_.size() && (IsOfName(text_[at_]) || text_[at_] == '.')) {
        ++at_;
      }
      Mask(begin, at_);
    } else if (word == "PRIVATE" && rest.starts_with(" KEY-----")) {
      const size_t key = Past("-", at_ + 4);
      Mask(key, std::min(text_.find("-----END", key), text_.size()));
      at_ = Next("Y", at_);
    } else if (rest.starts_with("://")) {
      AfterScheme(at_ + 3);
    } else if (word == "Bearer" && rest.starts_with(' ')) {
      MaskValue(Secrecy::kIfRandom, at_ + 1);
    } else {
      const size_t sign = Past(" ", Past("\\\"'", at_));
      const bool is_assigned = sign < text_.size() && (text_[sign] == '=' || text_[sign] == ':');
      if (is_assigned) {
        MaskValue(SecrecyOf(EndOfKey(word)), Past(" ", sign + 1));
      } else if (word.starts_with("--") && sign > at_ && !text_.substr(sign).starts_with('-')) {
        MaskValue(SecrecyOf(EndOfKey(word)), sign);
      }
    }
  }

  void AfterScheme(size_t begin) {
    for (const Bytes hook : {"hooks.slack.com/services/", "discord.com/api/webhooks/"}) {
      if (text_.substr(begin).starts_with(hook)) {
        return MaskValue(Secrecy::kCertain, begin + hook.size());
      }
    }
    const Bytes authority = text_.substr(begin, Next("/ \t\r\n\"'", begin) - begin);
    const size_t end = authority.rfind('@');
    if (end == Bytes::npos) return;
    const size_t first = authority.substr(0, end).find(':') + 1;
    const Secrecy secrecy = first > 0 ? Secrecy::kCertain : Secrecy::kIfRandom;
    if (IsSecret(secrecy, authority.substr(first, end - first))) Mask(begin + first, begin + end);
  }

  void MaskValue(Secrecy secrecy, size_t begin) {
    // No secret is this long, and a text of names alone would be read once for each of them.
    constexpr size_t kLongestValue = 4096;
    if (secrecy == Secrecy::kNone || begin < judged_) return;
    const size_t opened = Past("\\\"'", begin);
    const bool is_quoted = opened > begin;
    const Bytes rest = text_.substr(opened, kLongestValue);
    const Bytes quotes = text_.substr(begin, opened - begin);
    if (quotes.size() > 1 && quotes[0] != '\\') return;  // An empty string.
    if (!is_quoted && rest.find_first_of("[{(<$") == 0) return;
    size_t size = is_quoted ? rest.find(quotes) : rest.find_first_of(kEndOfValue);
    if (!is_quoted && IsAmong(rest.substr(0, size), " Bearer Basic ")) {
      size = rest.find_first_of(kEndOfValue, std::min(size, rest.size()) + 1);
    }
    const Bytes value = rest.substr(0, size);
    if (!is_quoted) judged_ = opened + value.size();
    if (IsSecret(secrecy, value) && (is_quoted || !ParseDecimal(value))) {
      Mask(opened, opened + value.size());
    }
  }

  Bytes text_;
  size_t at_ = 0;
  size_t copied_ = 0;
  size_t judged_ = 0;
  std::string out_;
};

void MaskWithin(const std::string& key, Setting& value, std::vector<std::string>& found) {
  if (value.kind == Setting::Kind::kText) {
    std::string masked =
        IsSecret(SecrecyOf(key), value.text) ? std::string(kMask) : WithSecretsMasked(value.text);
    if (masked != value.text) found.push_back(std::exchange(value.text, std::move(masked)));
  }
  Bytes flag;  // In a command line such as ["--token", "abc"].
  for (Setting& item : value.items) {
    const bool is_flag = item.kind == Setting::Kind::kText && item.text.starts_with("--");
    Bytes name = is_flag ? Bytes() : flag;
    if (value.kind == Setting::Kind::kMapping) name = item.key;
    MaskWithin(name.empty() ? key : EndOfKey(key + "." + EndOfKey(name)), item, found);
    flag = is_flag && item.text.find('=') == std::string::npos ? Bytes(item.text) : Bytes();
  }
}

}  // namespace

std::vector<std::string> MaskSecrets(Bytes key, Setting& value) {
  std::vector<std::string> found;
  MaskWithin(EndOfKey(key), value, found);
  return found;
}

std::string WithSecretsMasked(Bytes text) { return TextMasker(text).Masked(); }

}  // namespace loupe
