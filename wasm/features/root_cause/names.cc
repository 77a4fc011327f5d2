#include "features/root_cause/names.h"

#include <algorithm>

#include "base/text.h"

namespace loupe {
namespace {

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// The names that a line assigns to: "w" and "b" for "self.w, self.b = ...".
std::vector<std::string_view> AssignedNames(std::string_view line) {
  constexpr std::string_view kNameCharacters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
  std::vector<std::string_view> names = Split(line.substr(0, line.find('=')), ",");
  for (std::string_view& name : names) {
    name = Trimmed(name);
    if (name.empty() || name.find_first_not_of(kNameCharacters) != std::string_view::npos)
      return {};
    if (name.starts_with("self.")) name.remove_prefix(name.starts_with("self._") ? 6 : 5);
  }
  return names;
}

// In a library, only a layer's build() has the name that its users know.
std::string NameInSource(const DataFlow& flow, uint32_t maker) {
  const Dump& dump = flow.dump();
  const uint32_t stack = dump.executions[maker].stack;
  const std::vector<uint32_t>& frames = dump.code.stacks()[stack].frames;
  const auto id = std::find_if(frames.rbegin(), frames.rend(), [&](uint32_t frame) {
    const SourceFile* file = dump.code.FileOf(dump.code.frames()[frame]);
    return file != nullptr && (!file->is_library || dump.code.frames()[frame].function == "build");
  });
  if (id == frames.rend()) return "";
  const Frame& frame = dump.code.frames()[*id];
  const auto lines = dump.ReadSourceLines(frame.file);
  if (!lines || frame.line < 1 || std::cmp_greater(frame.line, lines->size())) return "";
  const std::string& line = (*lines)[frame.line - 1];
  size_t made = 0;
  for (const std::string_view call : Split(flow.framework().variable_makers, " ")) {
    made += Split(line, call).size() - 1;
  }
  const std::vector<std::string_view> names = AssignedNames(line);
  if (names.empty() || names.size() != made || line.find(" for ") != std::string::npos) return "";
  size_t earlier = 0;
  for (uint32_t i = 0; i < maker && names.size() > 1; ++i) {
    if (dump.executions[i].stack == stack && dump.executions[i].type == dump.executions[maker].type)
      ++earlier;
  }
  return std::string(names[earlier % names.size()]);
}

}  // namespace

std::string AtLine(const Dump& dump, uint32_t stack) {
  const Frame* frame = dump.code.UserFrame(stack);
  if (frame == nullptr) return "";
  const std::string& path = dump.code.FileOf(*frame)->path;
  return " at " + path.substr(path.find_last_of("/\\") + 1) + ":" + std::to_string(frame->line);
}

std::string PartName(const OpContext& context) {
  const std::string name = context.name.empty() ? "" : " " + context.name;
  switch (context.role) {
    case Role::kLayer:
      if (name.empty()) return "";
      return (name.starts_with(" of ") ? "a layer" : "layer") + name;
    case Role::kLoss:
      return "the loss" + name;
    case Role::kMetric:
      return name.empty() ? "a metric" : "the metric" + name;
    case Role::kOptimizer:
      return "the optimizer" + name;
    case Role::kRegularizer:
      return "a regularizer";
    default:
      return "";
  }
}

std::string StepName(const TrainingStep& step) {
  std::string training = step.number ? "training step " + WithCommas(*step.number) : "";
  switch (step.phase) {
    case Phase::kValidation:
      return step.number ? "validation after " + training : "validation";
    case Phase::kEvaluation:
      return "evaluation";
    case Phase::kPrediction:
      return "prediction";
    default:
      return training;
  }
}

std::string VariableName(const DataFlow& flow, const Variable& variable, const OpContext& user) {
  if (!user.variable.empty()) return user.variable;
  std::string name;
  std::string made_at;
  // A function captures a variable where it first uses it, which for a weight is in its layer.
  const OpContext* owner =
      variable.local_op == kNone ? &user : &flow.ContextOfOp(variable.local_op);
  if (variable.handles.size() == 1) {
    if (const auto maker =
            flow.eager().Producer(variable.handles[0], flow.dump().executions.size())) {
      if (flow.ContextOf(EagerValue(maker->execution, 0)).role == Role::kOptimizer)
        return "the optimizer's state";
      name = NameInSource(flow, maker->execution);
      made_at = AtLine(flow.dump(), flow.dump().executions[maker->execution].stack);
      if (variable.local_op == kNone) owner = &flow.ContextOf(EagerValue(maker->execution, 0));
    }
  }
  // An optimizer also touches variables that are not its own.
  const std::string part = owner->role == Role::kLayer ? PartName(*owner) : "";
  if (!name.empty()) return "variable " + name + (part.empty() ? "" : " of " + part);
  if (!part.empty()) return "a variable of " + part;
  return made_at.empty() || owner->role != Role::kNone ? "a variable"
                                                       : "the variable made" + made_at;
}

std::string FunctionName(const std::string& op_type) {
  const size_t begin = op_type.find('_', 2) + 1;
  const size_t end = op_type.rfind('_');
  return op_type.starts_with("__") && begin < end ? op_type.substr(begin, end - begin) : op_type;
}

}  // namespace loupe
