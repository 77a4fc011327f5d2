// Builds small dumps for tests.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "formats/tfdbg/dump_reader.h"
#include "testing/memory_file.h"
#include "testing/proto_writer.h"

namespace loupe {

constexpr float kNanValue = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfValue = std::numeric_limits<float>::infinity();

using Floats = std::vector<float>;

struct EagerOutput {
  int64_t id;
  Floats elements;
};

// Writes a dump as TensorFlow would, and has a DumpReader read each record as it is written.
// Every record is one second later than the one before. A `line` is a line of "train.py".
class DumpBuilder {
 public:
  explicit DumpBuilder(DebugMode mode = DebugMode::kFullHealth);

  // Ops and traces go to the graph that was last added or entered. Its id is its name.
  void AddGraph(const std::string& id, const std::string& outer = "");
  void Enter(const std::string& graph) { graph_ = graph; }

  // A function's graph inside the usual empty root.
  void AddFunction(const std::string& id);

  void AddOp(const std::string& type, const std::string& name,
             const std::vector<std::string>& inputs = {}, int line = 1);
  void Trace(const std::string& op, const Floats& elements);

  void Execute(const std::string& type, const std::vector<int64_t>& inputs,
               const std::vector<EagerOutput>& outputs, int line = 1);

  // The execution that ends a call of the function.
  void Return(const std::string& function, const std::vector<int64_t>& inputs,
              const std::vector<EagerOutput>& outputs);

  // Later traces go to the file of a further host, whose clock now reads `time`.
  void AddHost(double time);

  // Writes a DebugEvent whose `field` is the message.
  void Write(DumpFile file, uint32_t field, const Proto& message);

  // What the mode stores for a vector of floats.
  Proto Stored(const Floats& elements) const;

  const Dump& dump() const { return dump_; }
  const std::deque<MemoryFile>& files() const { return files_; }
  const std::vector<Problem>& problems() const { return diagnostics_.problems(); }

 private:
  Proto Location(int line);
  Proto ExecutionOf(const std::string& type, const std::vector<int64_t>& inputs,
                    const std::vector<EagerOutput>& outputs, int line);

  DebugMode mode_;
  double time_ = 0;
  std::string graph_;
  std::string device_ = "/cpu:0";
  std::vector<int> framed_lines_;
  std::deque<MemoryFile> files_;
  TfDump dump_;
  Diagnostics diagnostics_;
  DumpReader reader_{dump_, diagnostics_};
};

}  // namespace loupe
