#include "formats/pytorch/pickle.h"

#include <algorithm>
#include <optional>

#include "base/text.h"

namespace loupe::pytorch {
namespace {

constexpr Pickled kNoValue{};

// The keys that are looked up belong to small dicts, and a large one may be met again and again.
constexpr size_t kMostSearchedPairs = 256;

std::string ModernName(Bytes module, Bytes name) {
  std::string modern(module == "__builtin__" ? "builtins" : module);
  if (module == "numpy.core" || module.starts_with("numpy.core.")) modern.insert(6, "_");
  return modern.append(".").append(name);
}

}  // namespace

const Pickled& Pickled::operator[](size_t position) const {
  return position < size() ? *parts->items[position] : kNoValue;
}

const Pickled& Pickled::operator[](Bytes key) const {
  for (size_t i = 0; parts != nullptr && i < std::min(parts->pairs.size(), kMostSearchedPairs);
       ++i) {
    const auto& [name, value] = parts->pairs[i];
    if (name->is_text() && name->text == key) return *value;
  }
  return kNoValue;
}

size_t Pickled::size() const { return is_sequence() ? parts->items.size() : 0; }

const Pickled& Pickled::arguments() const {
  return parts != nullptr && parts->arguments != nullptr ? *parts->arguments : kNoValue;
}

const Pickled& Pickled::state() const {
  return parts != nullptr && parts->state != nullptr ? *parts->state : kNoValue;
}

Bytes Pickled::callee() const { return kind == ValueKind::kCall ? parts->callee->name() : ""; }

// After the first fault, what it takes and pops is empty, so that a step need not check each.
class PickleMachine {
 public:
  PickleMachine(Bytes bytes, size_t free_recalls) : bytes_(bytes), free_recalls_(free_recalls) {}

  Result<Pickle> Run() {
    for (size_t steps = 0; !problem_ && pickle_.root_ == nullptr; ++steps) {
      step_start_ = at_;
      if (steps - std::min(recalls_, free_recalls_) == kMaxPickleSteps) {
        Fail("too_large", "has over " + WithCommas(kMaxPickleSteps) + " steps, which is the limit");
      }
      Step(static_cast<uint8_t>(Unsigned(1)));
    }
    if (problem_) return *problem_;
    pickle_.size_ = at_;
    return std::move(pickle_);
  }

 private:
  using enum ValueKind;

  void Fail(const char* code, std::string what) {
    if (!problem_) problem_ = Problem{code, "", step_start_, std::move(what)};
  }

  void FailAsDamaged() { Fail("bad_pickle", "is damaged"); }

  Bytes Take(uint64_t size) {
    if (size > bytes_.size() - at_) Fail("truncated", "is cut short");
    if (problem_) return "";
    at_ += static_cast<size_t>(size);
    return bytes_.substr(at_ - static_cast<size_t>(size), static_cast<size_t>(size));
  }

  uint64_t Unsigned(size_t width) {
    uint64_t number = 0;
    Take(width).copy(reinterpret_cast<char*>(&number), width);
    return number;
  }

  Bytes Line() {
    const Bytes line = Take(uint64_t{std::min(bytes_.find('\n', at_), bytes_.size())} - at_ + 1);
    return line.substr(0, line.size() - 1);
  }

  Pickled& Push(ValueKind kind) {
    Pickled& value = pickle_.values_.emplace_back();
    value.kind = kind;
    if (kind >= kTuple) value.parts = &pickle_.parts_.emplace_back();
    stack_.push_back(&value);
    return value;
  }

  size_t floor() const { return marks_.empty() ? 0 : marks_.back(); }

  const Pickled* Top() {
    if (stack_.size() > floor()) return stack_.back();
    FailAsDamaged();
    return &kNoValue;
  }

  const Pickled* Pop() {
    const Pickled* top = Top();
    if (top != &kNoValue) stack_.pop_back();
    return top;
  }

  std::vector<const Pickled*> PopLast(size_t count) {
    if (count > stack_.size() - floor()) FailAsDamaged();
    if (problem_) return {};
    std::vector<const Pickled*> values(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return values;
  }

  std::vector<const Pickled*> PopToMark() {
    if (marks_.empty()) FailAsDamaged();
    std::vector<const Pickled*> values = PopLast(stack_.size() - floor());
    if (!marks_.empty()) marks_.pop_back();
    return values;
  }

  void PushItems(ValueKind kind, std::vector<const Pickled*> items) {
    Push(kind).parts->items = std::move(items);
  }

  // Those of the value at the top, which is to be changed.
  Parts& Target() {
    if (Parts* parts = Top()->parts) return *parts;
    FailAsDamaged();
    return pickle_.parts_.emplace_back();
  }

  void Append(const std::vector<const Pickled*>& values) {
    std::vector<const Pickled*>& items = Target().items;
    items.insert(items.end(), values.begin(), values.end());
  }

  void SetItems(const std::vector<const Pickled*>& values) {
    if (values.size() % 2 != 0) return FailAsDamaged();
    Parts& target = Target();
    for (size_t i = 0; i < values.size(); i += 2)
      target.pairs.emplace_back(values[i], values[i + 1]);
  }

  void PushLong(Bytes digits) {
    if (digits.size() > sizeof(int64_t)) return void(Push(kLongInteger).text = digits);
    int64_t number = !digits.empty() && (digits.back() & 0x80) != 0 ? -1 : 0;
    digits.copy(reinterpret_cast<char*>(&number), digits.size());
    Push(kInteger).integer = number;
  }

  void PushGlobal(Bytes module, Bytes name) {
    if (module.size() + name.size() > kMaxGlobalBytes) return FailAsDamaged();
    Push(kGlobal).text = *pickle_.globals_.insert(ModernName(module, name)).first;
    if (pickle_.globals_.size() > kMaxGlobals) {
      Fail("too_large", "names over " + WithCommas(kMaxGlobals) + " globals, which is the limit");
    }
  }

  void PushCall() {
    const Pickled* arguments = Pop();
    const Pickled* callee = Pop();
    // The older form saves the class of a module as ("module", class, path, source).
    if (callee->kind == kPersistent) callee = &callee->arguments()[1];
    *Push(kCall).parts = {callee, arguments};
  }

  // Writers number their values from 0 or 1.
  void Remember(uint64_t number) {
    if (number > std::min(at_, kMaxPickleSteps)) return FailAsDamaged();
    if (number >= memo_.size()) memo_.resize(static_cast<size_t>(number) + 1);
    const Pickled*& place = memo_[static_cast<size_t>(number)];
    remembered_ += place == nullptr;
    place = Top();
  }

  void Recall(uint64_t number) {
    ++recalls_;
    if (number >= memo_.size() || memo_[number] == nullptr) return FailAsDamaged();
    stack_.push_back(memo_[number]);
  }

  void PushText(ValueKind kind, size_t length_bytes) {
    Push(kind).text = Take(Unsigned(length_bytes));
  }

  // The comments give the names that Python's pickletools prints.
  void Step(uint8_t opcode) {
    // clang-format off
    switch (opcode) {
      case 0x80: return void(Take(1));                                      // PROTO
      case 0x95: return void(Take(8));                                      // FRAME
      case '.':  return void(pickle_.root_ = Pop());                        // STOP
      case 'N':  return void(Push(kNone));                                  // NONE
      case 0x88: return void(Push(kBool).integer = 1);                      // NEWTRUE
      case 0x89: return void(Push(kBool));                                  // NEWFALSE
      case 'K':  return void(Push(kInteger).integer = Unsigned(1));         // BININT1
      case 'M':  return void(Push(kInteger).integer = Unsigned(2));         // BININT2
      case 'J':  return PushLong(Take(4));                                  // BININT
      case 0x8A: return PushLong(Take(Unsigned(1)));                        // LONG1
      case 0x8B: return PushLong(Take(Unsigned(4)));                        // LONG4
      case 'G':  return PushFloat();                                        // BINFLOAT
      case 0x8C: return PushText(kText, 1);                                 // SHORT_BINUNICODE
      case 'X':  return PushText(kText, 4);                                 // BINUNICODE
      case 0x8D: return PushText(kText, 8);                                 // BINUNICODE8
      case 'C':  return PushText(kBytes, 1);                                // SHORT_BINBYTES
      case 'B':  return PushText(kBytes, 4);                                // BINBYTES
      case 0x8E:                                                            // BINBYTES8
      case 0x96: return PushText(kBytes, 8);                                // BYTEARRAY8
      case 'U':  return PushText(kOldString, 1);                            // SHORT_BINSTRING
      case 'T':  return PushText(kOldString, 4);                            // BINSTRING
      case '(':  return marks_.push_back(stack_.size());                    // MARK
      case '0':  return void(Pop());                                        // POP
      case '1':  return void(PopToMark());                                  // POP_MARK
      case ')':  return void(Push(kTuple));                                 // EMPTY_TUPLE
      case 0x85:                                                            // TUPLE1
      case 0x86:                                                            // TUPLE2
      case 0x87: return PushItems(kTuple, PopLast(opcode - 0x84));          // TUPLE3
      case 't':  return PushItems(kTuple, PopToMark());                     // TUPLE
      case ']':  return void(Push(kList));                                  // EMPTY_LIST
      case '}':  return void(Push(kDict));                                  // EMPTY_DICT
      case 0x8F: return void(Push(kSet));                                   // EMPTY_SET
      case 0x91: return PushItems(kSet, PopToMark());                       // FROZENSET
      case 'a':  return Append(PopLast(1));                                 // APPEND
      case 'e':                                                             // APPENDS
      case 0x90: return Append(PopToMark());                                // ADDITEMS
      case 's':  return SetItems(PopLast(2));                               // SETITEM
      case 'u':  return SetItems(PopToMark());                              // SETITEMS
      case 'q':  return Remember(Unsigned(1));                              // BINPUT
      case 'r':  return Remember(Unsigned(4));                              // LONG_BINPUT
      case 0x94: return Remember(remembered_);                              // MEMOIZE
      case 'h':  return Recall(Unsigned(1));                                // BINGET
      case 'j':  return Recall(Unsigned(4));                                // LONG_BINGET
      case 'c':  return ReadGlobal();                                       // GLOBAL
      case 0x93: return PopGlobal();                                        // STACK_GLOBAL
      case 0x92: Pop(); [[fallthrough]];                                    // NEWOBJ_EX
      case 'R':                                                             // REDUCE
      case 0x81: return PushCall();                                         // NEWOBJ
      case 'b':  return Build();                                            // BUILD
      case 'Q':  return PushPersistent();                                   // BINPERSID
      default:   return Refuse(opcode);
    }
    // clang-format on
  }

  void PushFloat() { Push(kFloat).real = std::bit_cast<double>(__builtin_bswap64(Unsigned(8))); }

  void ReadGlobal() {
    const Bytes module = Line();
    PushGlobal(module, Line());
  }

  void PopGlobal() {
    const Pickled* name = Pop();
    const Pickled* module = Pop();
    name->is_text() && module->is_text() ? PushGlobal(module->text, name->text) : FailAsDamaged();
  }

  void Build() {
    const Pickled* state = Pop();
    Target().state = state;
  }

  void PushPersistent() {
    const Pickled* id = Pop();
    Push(kPersistent).parts->arguments = id;
    pickle_.persistent_ids_.push_back(id);
  }

  void Refuse(uint8_t opcode) {
    constexpr Bytes kDigits = "0123456789ABCDEF";
    Fail("bad_pickle", std::string("is damaged or older than protocol 2: it has opcode 0x") +
                           kDigits[opcode >> 4] + kDigits[opcode & 15]);
  }

  Bytes bytes_;
  size_t free_recalls_;
  size_t recalls_ = 0;
  size_t at_ = 0;
  size_t step_start_ = 0;
  Pickle pickle_;
  std::vector<const Pickled*> stack_;
  std::vector<size_t> marks_;
  std::vector<const Pickled*> memo_;
  size_t remembered_ = 0;
  std::optional<Problem> problem_;
};

Result<Pickle> Pickle::Read(Bytes bytes, size_t free_recalls) {
  return PickleMachine(bytes, free_recalls).Run();
}

}  // namespace loupe::pytorch
