#include "testing/dump_builder.h"

#include <algorithm>
#include <cmath>

namespace loupe {
namespace {

Proto Description(const std::vector<double>& figures) {
  return TensorHead(DType::kFloat64, {static_cast<int64_t>(figures.size())}).Text(4, Raw(figures));
}

}  // namespace

DumpBuilder::DumpBuilder(DebugMode mode) : mode_(mode) {
  for (const auto suffix : kDumpSuffixes) {
    dump_.files.Add(files_.emplace_back("tfdbg_events.1.chief" + std::string(suffix)));
  }
  Write(DumpFile::kMetadata, 3, Proto().Text(1, "2.19.0").Text(2, "debug.Event:1").Text(3, "run"));
  Proto source = Proto().Text(1, "/home/me/train.py").Text(2, "chief");
  for (int line = 1; line <= 30; ++line) source.Text(3, "code " + std::to_string(line));
  Write(DumpFile::kSourceFiles, 4, source);
  Write(DumpFile::kSourceFiles, 4, Proto().Text(1, "/venv/site-packages/ops.py").Text(2, "chief"));
  Write(DumpFile::kStackFrames, 6,
        Proto().Text(1, "library").Message(2, Proto().Int(1, 1).Int(2, 500).Text(4, "apply")));
  Write(DumpFile::kGraphs, 12, Proto().Text(1, device_).Int(2, 0));
}

void DumpBuilder::Write(DumpFile file, uint32_t field, const Proto& message) {
  const auto position = static_cast<uint32_t>(
      file == DumpFile::kTraces ? files_.size() - 1 : static_cast<size_t>(file));
  const std::string payload = Proto().Double(1, ++time_).Message(field, message).bytes();
  reader_.OnRecord(payload, files_[position].AppendRecord(payload, position));
}

Proto DumpBuilder::Location(int line) {
  const std::string frame = "line" + std::to_string(line);
  if (std::count(framed_lines_.begin(), framed_lines_.end(), line) == 0) {
    framed_lines_.push_back(line);
    Write(DumpFile::kStackFrames, 6,
          Proto().Text(1, frame).Message(2, Proto().Int(2, line).Text(4, "step")));
  }
  return Proto().Text(1, "chief").Text(2, frame).Text(2, "library");
}

void DumpBuilder::AddGraph(const std::string& id, const std::string& outer) {
  Write(DumpFile::kGraphs, 8, Proto().Text(1, id).Text(2, id).Text(6, outer));
  Enter(id);
}

void DumpBuilder::AddFunction(const std::string& id) {
  Write(DumpFile::kGraphs, 8, Proto().Text(1, "root"));
  AddGraph(id, "root");
}

void DumpBuilder::AddOp(const std::string& type, const std::string& name,
                        const std::vector<std::string>& inputs, int line) {
  Proto op = Proto().Text(1, type).Text(2, name).Text(4, graph_).Message(8, Location(line));
  for (const std::string& input : inputs) op.Text(6, input + ":0");
  const auto tensor_id = static_cast<int64_t>(dump_.graphs.ops().size());
  Write(DumpFile::kGraphs, 7, op.Int(7, 1).Packed(9, {tensor_id}));
}

void DumpBuilder::Trace(const std::string& op, const Floats& elements) {
  Proto trace = Proto().Text(1, graph_).Text(2, op).Int(4, static_cast<int32_t>(mode_));
  Write(DumpFile::kTraces, 10, trace.Message(5, Stored(elements)).Text(6, device_));
}

Proto DumpBuilder::ExecutionOf(const std::string& type, const std::vector<int64_t>& inputs,
                               const std::vector<EagerOutput>& outputs, int line) {
  Proto execution = Proto().Text(1, type).Int(2, static_cast<int64_t>(outputs.size()));
  execution.Packed(4, inputs).Int(6, static_cast<int32_t>(mode_)).Message(8, Location(line));
  for (const auto& [id, elements] : outputs) {
    execution.Packed(5, {id}).Packed(9, {0});
    if (mode_ != DebugMode::kNoTensor) execution.Message(7, Stored(elements));
  }
  return execution;
}

void DumpBuilder::Execute(const std::string& type, const std::vector<int64_t>& inputs,
                          const std::vector<EagerOutput>& outputs, int line) {
  Write(DumpFile::kExecution, 9, ExecutionOf(type, inputs, outputs, line));
}

void DumpBuilder::Return(const std::string& function, const std::vector<int64_t>& inputs,
                         const std::vector<EagerOutput>& outputs) {
  Write(DumpFile::kExecution, 9,
        ExecutionOf("__inference_" + function + "_7", inputs, outputs, 1).Text(3, function));
}

void DumpBuilder::AddHost(double time) {
  const std::string host = "worker" + std::to_string(files_.size() - kDumpSuffixes.size());
  dump_.files.Add(files_.emplace_back("tfdbg_events.2." + host + ".graph_execution_traces"));
  device_ = "/job:" + host;
  time_ = time;
}

Proto DumpBuilder::Stored(const Floats& elements) const {
  const auto count = [&elements](bool (*test)(float)) {
    return static_cast<double>(std::count_if(elements.begin(), elements.end(), test));
  };
  const auto size = static_cast<double>(elements.size());
  const double neg_inf = count([](float x) { return x == -kInfValue; });
  const double pos_inf = count([](float x) { return x == kInfValue; });
  const double nan = count([](float x) { return std::isnan(x); });
  const double negative = count([](float x) { return x < 0; }) - neg_inf;
  const double zero = count([](float x) { return x == 0; });
  const double positive = count([](float x) { return x > 0; }) - pos_inf;
  switch (mode_) {
    case DebugMode::kCurtHealth:
      return Description({-1, neg_inf + pos_inf + nan > 0 ? 1.0 : 0.0});
    case DebugMode::kConciseHealth:
      return Description({-1, size, neg_inf, pos_inf, nan});
    case DebugMode::kFullHealth:
      return Description({-1, -1, 1, 1, size, neg_inf, pos_inf, nan, negative, zero, positive});
    case DebugMode::kShape:
      return Description({-1, 1, 1, size, size, 0, 0, 0, 0, 0});
    case DebugMode::kFullTensor:
      return TensorHead(DType::kFloat32, {static_cast<int64_t>(elements.size())})
          .Text(4, Raw(elements));
    case DebugMode::kNoTensor:
      break;
  }
  return FloatProto({0}, {});
}

}  // namespace loupe
