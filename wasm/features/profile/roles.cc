#include "features/profile/roles.h"

#include <algorithm>

#include "base/text.h"

namespace loupe {
namespace {

// `words` has '|' between them.
template <typename Test>
bool AnyWord(Bytes words, Test test) {
  for (size_t at = 0; at < words.size();) {
    const size_t end = std::min(words.find('|', at), words.size());
    if (test(words.substr(at, end - at))) return true;
    at = end + 1;
  }
  return false;
}

bool StartsWithAny(Bytes text, Bytes words) {
  return AnyWord(words, [text](Bytes word) { return text.starts_with(word); });
}

bool ContainsAny(Bytes text, Bytes words) {
  return AnyWord(words, [text](Bytes word) { return text.find(word) != Bytes::npos; });
}

NameRole RoleOfName(Bytes name) {
  name = name.substr(0, 120);
  if (StartsWithAny(
          name,
          "enumerate(DataLoader)|enumerate(DataPipe)|IteratorGetNext|MultiDeviceIteratorGetNext") ||
      (name.starts_with("[pl]") && name.ends_with("dataloader_next"))) {
    return NameRole::kInput;
  }
  if (StartsWithAny(name,
                    "nccl|rccl|void nccl|gloo:|mpi:|xccl:|c10d::|_c10d_functional::|Nccl|"
                    "Collective|Horovod|all-reduce|all-gather|all-to-all|reduce-scatter|"
                    "collective-permute|all_reduce.|all_gather.|psum.")) {
    return NameRole::kCollective;
  }
  if (StartsWithAny(name, "Memcpy|Memset|MEMCPY")) return NameRole::kCopy;
  if (StartsWithAny(name, "cu|hip")) {
    if (name.ends_with("Synchronize")) return NameRole::kWait;
    if (ContainsAny(name, "LaunchKernel|GraphLaunch")) return NameRole::kLaunch;
  }
  // These run only on a GPU, so they show that one is used even if its own calls are not recorded.
  if (StartsWithAny(name,
                    "aten::cudnn_|aten::miopen_|aten::_flash_attention|aten::_efficient_attention|"
                    "aten::_mps_|aten::mps_")) {
    return NameRole::kLaunch;
  }
  // XLA and Inductor may show their work on a CPU only as the call that waits for it.
  if (StartsWithAny(name,
                    "ThunkExecutor::Execute|TfrtCpuExecutable::Execute|## Call CompiledFxGraph|"
                    "MatMul|BatchMatMul|aten::mm|aten::addmm|aten::bmm")) {
    return NameRole::kWork;
  }
  // The methods of a runtime's classes have capitals, where namespaces of operators have none.
  const bool is_method =
      !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && ContainsAny(name, "::");
  const bool is_overhead = StartsWithAny(
      name, "Eager|TFE_|PyFunc|Pjit|Optimizer.|PythonDispatchMode|TorchDynamo|Torch-Compiled");
  return is_method || is_overhead ? NameRole::kOverhead : NameRole::kPlain;
}

// PyTorch tells by the category of each span, and others by the names of planes and lines.
TrackRole RoleOfTrack(Bytes process, Bytes thread) {
  if (thread.starts_with("tf_data")) return TrackRole::kPipeline;
  if (ContainsAny(process, "/device:TPU")) {
    return thread == "XLA Ops" ? TrackRole::kDevice : TrackRole::kSummary;
  }
  if (!ContainsAny(process, "/device:GPU")) return TrackRole::kHost;
  return thread.starts_with("Stream") ? TrackRole::kDevice : TrackRole::kSummary;
}

TracedFramework FrameworkOf(const Trace& trace) {
  if (trace.framework != TracedFramework::kUnknown) return trace.framework;
  bool has_planes = trace.format == "xplane";
  for (const TraceProcess& process : trace.processes) {
    has_planes |= ContainsAny(process.name, "/host:CPU");
  }
  for (uint32_t id = 0; id < trace.names.size(); ++id) {
    if (StartsWithAny(trace.names[id], "PjitFunction|JaxCompiledFunction"))
      return TracedFramework::kJax;
    if (IsProfilerStep(trace.names[id])) return TracedFramework::kPyTorch;
  }
  return has_planes ? TracedFramework::kTensorFlow : TracedFramework::kUnknown;
}

}  // namespace

TraceRoles::TraceRoles(const Trace& trace) : trace(trace), framework(FrameworkOf(trace)) {
  for (uint32_t id = 0; id < trace.names.size(); ++id) names.push_back(RoleOfName(trace.names[id]));
  for (const TraceTrack& track : trace.tracks) {
    tracks.push_back(RoleOfTrack(trace.processes[track.process].name, track.name));
  }
  for (uint32_t span = 0; span < trace.size() && !marks_operators; ++span) {
    marks_operators = trace.kinds[span] == SpanKind::kOperator;
  }
}

StepPart TraceRoles::PartOf(uint32_t span) const {
  if (!IsOp(trace.kinds[span])) return StepPart::kIdle;
  const NameRole role = names[trace.name_ids[span]];
  if (role == NameRole::kCollective) return StepPart::kCommunication;
  if (role == NameRole::kCopy || trace.kinds[span] == SpanKind::kCopy) return StepPart::kTransfer;
  if (IsOnDevice(span)) return StepPart::kCompute;
  if (role == NameRole::kInput || tracks[trace.track_ids[span]] == TrackRole::kPipeline) {
    return StepPart::kInput;
  }
  return MayCompute(span) ? StepPart::kCompute : StepPart::kHost;
}

bool IsUsersFrame(Bytes frame) {
  if (frame.starts_with('$')) frame.remove_prefix(1);
  if (frame.starts_with("<ipython-input")) return true;
  // PyTorch leaves out the folder that a module is imported from.
  return ContainsAny(frame, ".py") &&
         !ContainsAny(frame, "site-packages|dist-packages|lib/python") &&
         !StartsWithAny(
             frame,
             "<|torch/|torch\\|torchvision/|torchaudio/|torchmetrics/|transformers/|accelerate/"
             "|lightning|"
             "pytorch_lightning/|deepspeed/|peft/|trl/|timm/|diffusers/|tokenizers/|safetensors/|"
             "einops/|triton/|keras/|numpy/|pandas/|PIL/|tqdm/|rich/|tensorboard|wandb/|mlflow/"
             "|google/|"
             "fsspec/|hydra/"
             "|threading.py|contextlib.py|typing.py|functools.py|queue.py|selectors.py|"
             "runpy.py|copy.py|enum.py|inspect.py|random.py|socket.py|warnings.py|multiprocessing/|"
             "collections/|concurrent/|importlib/|json/|logging/|pathlib");
}

}  // namespace loupe
