#include "formats/pytorch/rebuilding.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "formats/numpy/array_type.h"
#include "formats/weight_files/held_file.h"
#include "formats/weight_files/zip_member.h"

namespace loupe::pytorch {
namespace {

constexpr Bytes kRebuild = "torch._utils._rebuild_";
constexpr Bytes kReconstruct = "numpy._core.multiarray._reconstruct";
constexpr Bytes kFromBuffer = "numpy._core.numeric._frombuffer";
constexpr Bytes kScalar = "numpy._core.multiarray.scalar";
constexpr int kMostWrappers = 8;

bool MakesArray(Bytes callee) {
  return callee == kReconstruct || callee == kFromBuffer || callee == kScalar;
}

bool MakesSubclass(Bytes callee) {
  return callee.starts_with("torch._tensor._rebuild_from_type") ||
         callee.starts_with("torch.tensor._rebuild_from_type");
}

bool MakesTensor(Bytes callee) {
  return callee.starts_with(kRebuild) || MakesSubclass(callee) || MakesArray(callee);
}

// PyTorch's names for dtypes are those of DType.
DType TypeOfGlobal(Bytes global) {
  if (!global.starts_with("torch.")) return DType::kInvalid;
  for (int number = 1; number <= static_cast<int>(DType::kFloat8E4m3fn); ++number) {
    const DTypeInfo& info = InfoOf(static_cast<DType>(number));
    if (info.bytes > 0 && info.name == global.substr(6)) return static_cast<DType>(number);
  }
  return DType::kInvalid;
}

DType TypeOfStorage(Bytes global) {
  constexpr std::pair<Bytes, Bytes> kClasses[] = {{"Float", "float32"},
                                                  {"Double", "float64"},
                                                  {"Half", "float16"},
                                                  {"BFloat16", "bfloat16"},
                                                  {"Long", "int64"},
                                                  {"Int", "int32"},
                                                  {"Short", "int16"},
                                                  {"Char", "int8"},
                                                  {"Byte", "uint8"},
                                                  {"Bool", "bool"},
                                                  {"ComplexFloat", "complex64"},
                                                  {"ComplexDouble", "complex128"},
                                                  {"QInt8", "qint8"},
                                                  {"QUInt8", "quint8"},
                                                  {"QInt32", "qint32"},
                                                  {"QUInt4x2", "quint8"},
                                                  {"QUInt2x4", "quint8"},
                                                  {"Untyped", "uint8"}};
  if (!global.starts_with("torch.") || !global.ends_with("Storage")) return DType::kInvalid;
  global = global.substr(global.rfind('.') + 1);
  global.remove_suffix(Bytes("Storage").size());
  for (const auto& [name, dtype] : kClasses) {
    if (name == global) return TypeOfGlobal("torch." + std::string(dtype));
  }
  return DType::kInvalid;
}

std::string LastPartOf(Bytes global) {
  return global.empty() ? "unnamed" : ToUtf8(global.substr(global.rfind('.') + 1));
}

bool IsCount(const Pickled& value) {
  return value.kind == ValueKind::kInteger && value.integer >= 0;
}

std::optional<Shape> CountsOf(const Pickled& value) {
  const Pickled& list = value.callee() == "torch.Size" ? value.arguments()[0] : value;
  if (!list.is_sequence() || list.size() > kMaxRank) return std::nullopt;
  Shape counts;
  for (size_t i = 0; i < list.size(); ++i) {
    if (!IsCount(list[i])) return std::nullopt;
    counts.push_back(list[i].integer);
  }
  return counts;
}

// `kind` is the end of the callee's name.
void DescribeWithoutValues(Bytes kind, const Pickled& arguments, StoredTensor& tensor) {
  const Pickled* shape = &arguments[2];
  if (kind == "qtensor") {
    tensor.foreign_dtype = "quantized";
    tensor.why_no_values = "is quantized";
  } else if (kind.starts_with("sparse")) {
    tensor.foreign_dtype = "sparse";
    tensor.why_no_values = "is sparse";
    shape = CountsOf(arguments[1][2]) ? &arguments[1][2] : &arguments[1][3];
  } else if (kind.starts_with("meta")) {
    tensor.foreign_dtype = "meta";
    tensor.why_no_values = "is on the meta device, so no values of it were saved";
    shape = &arguments[1];
  } else {
    tensor.foreign_dtype = LastPartOf(kind);
    tensor.why_no_values = "is of a kind that is not read (" + tensor.foreign_dtype + ")";
  }
  tensor.shape = CountsOf(*shape).value_or(Shape{});
}

// Protocol 2 has no bytes, and writes each as the character of that number.
std::optional<std::string> FromLatin1(Bytes utf8) {
  std::string bytes;
  bytes.reserve(utf8.size());
  for (size_t at = 0; at < utf8.size(); ++at) {
    const auto lead = static_cast<uint8_t>(utf8[at]);
    if (lead >= 0x80 && ((lead & 0xFE) != 0xC2 || ++at == utf8.size())) return std::nullopt;
    bytes += static_cast<char>(lead < 0x80 ? lead : lead << 6 | (utf8[at] & 0x3F));
  }
  return bytes;
}

// The elements are row-major in the shape so far, and axis i of the result is axis axes[i] of that.
bool Transpose(const Shape& axes, StoredTensor& array) {
  const Shape stored = array.shape;
  const std::vector<uint64_t> from_last = FortranStrides({stored.rbegin(), stored.rend()});
  const std::set<int64_t> distinct(axes.begin(), axes.end());
  if (axes.size() != stored.size() || distinct.size() != axes.size()) return false;
  for (size_t i = 0; i < axes.size(); ++i) {
    if (axes[i] >= std::ssize(stored)) return false;
    array.shape[i] = stored[axes[i]];
    array.strides.push_back(from_last[stored.size() - 1 - axes[i]]);
  }
  return true;
}

}  // namespace

std::optional<StorageId> ParseStorageId(const Pickled& id) {
  if (id[0].text != "storage" || !id[2].is_text() || id[2].text.size() > kMaxGlobalBytes ||
      !IsCount(id[4]) || id[4].integer > static_cast<int64_t>(kMaxExactInteger) ||
      id[5].kind != ValueKind::kNone) {
    return std::nullopt;
  }
  StorageId storage{id[2].text, TypeOfStorage(id[1].name()), id[1].name()};
  if (const uint64_t width = InfoOf(storage.dtype).bytes) storage.bytes = id[4].integer * width;
  return storage;
}

bool IsTensor(const Pickled& value) { return MakesTensor(value.callee()); }

bool IsUnderstood(Bytes global) {
  for (const Bytes known :
       {"collections.OrderedDict", "collections.defaultdict", "collections.deque", "builtins.set",
        "builtins.frozenset", "builtins.bytes", "builtins.dict", "builtins.list", "_codecs.encode",
        "numpy.dtype", "numpy.ndarray", "torch.Size", "torch.Tensor", "torch.device"}) {
    if (global == known) return true;
  }
  if (global.starts_with(kRebuild)) {
    global.remove_prefix(kRebuild.size());
    return global == "tensor" || global == "tensor_v2" || global == "tensor_v3" ||
           global == "parameter" || global == "parameter_with_state";
  }
  return MakesArray(global) || TypeOfGlobal(global) != DType::kInvalid ||
         (TypeOfStorage(global) != DType::kInvalid &&
          (global.rfind('.') == 5 || global == "torch.storage.UntypedStorage"));
}

StoredTensor Rebuilder::Rebuild(const Pickled& call, std::string key) {
  StoredTensor tensor{{std::move(key)}};
  const Pickled* inner = &call;
  Bytes callee = call.callee();
  const Pickled* arguments = &call.arguments();
  for (int wrappers = 0; wrappers < kMostWrappers; ++wrappers) {
    if (MakesSubclass(callee)) {
      callee = (*arguments)[0].name();
      arguments = &(*arguments)[2];
    } else if (callee.starts_with("torch._utils._rebuild_parameter") ||
               callee.starts_with("torch._utils._rebuild_device_tensor_from_")) {
      inner = &(*arguments)[0];
      callee = inner->callee();
      arguments = &inner->arguments();
    }
  }
  bool is_described = true;
  const Bytes kind = callee.starts_with(kRebuild) ? callee.substr(kRebuild.size()) : callee;
  if (MakesArray(callee)) {
    is_described = RebuildArray(callee, *inner, tensor);
  } else if (kind == "tensor" || kind == "tensor_v2" || kind == "tensor_v3") {
    is_described = RebuildView(kind, *arguments, tensor);
  } else {
    DescribeWithoutValues(kind, *arguments, tensor);
  }
  if (!is_described) Spoil(tensor, file_, "bad_entry", "is wrongly described in the pickle");
  Settle(tensor, file_);
  return tensor;
}

bool Rebuilder::RebuildView(Bytes callee, const Pickled& arguments, StoredTensor& tensor) {
  const std::optional<StorageId> id = ParseStorageId(arguments[0].arguments());
  const std::optional<Shape> shape = CountsOf(arguments[2]);
  const std::optional<Shape> strides = CountsOf(arguments[3]);
  if (!id || !shape || !strides || shape->size() != strides->size() || !IsCount(arguments[1]) ||
      arguments[1].integer > static_cast<int64_t>(kMaxExactInteger)) {
    return false;
  }
  const bool names_dtype = callee == "tensor_v3";
  tensor.dtype = names_dtype ? TypeOfGlobal(arguments[6].name()) : id->dtype;
  if (tensor.dtype == DType::kInvalid) {
    tensor.foreign_dtype = LastPartOf(names_dtype ? arguments[6].name() : id->class_name);
  }
  tensor.shape = *shape;
  tensor.strides.assign(strides->begin(), strides->end());
  const Pickled& flags = arguments[names_dtype ? 7 : 6];
  tensor.is_negated = flags["neg"].kind == ValueKind::kBool && flags["neg"].integer != 0;
  tensor.is_conjugated = flags["conj"].kind == ValueKind::kBool && flags["conj"].integer != 0;
  if (ElementsIn(tensor.shape) == 0U) return true;

  const auto found = storages_.find(id->key);
  if (found == storages_.end()) {
    Spoil(tensor, file_, "short_file", "has its elements in a storage that the file lacks");
    return true;
  }
  const Storage& storage = found->second;
  const uint64_t width = InfoOf(tensor.dtype).bytes;
  const uint64_t skipped = static_cast<uint64_t>(arguments[1].integer) * width;
  tensor.source = storage.source;
  tensor.member = storage.member;
  tensor.offset = storage.offset + skipped;
  if (storage.member != nullptr) tensor.problem = storage.member->problem();
  Settle(tensor, file_);
  if (!id->bytes) return true;
  if (storage.bytes && storage.bytes != id->bytes) {
    Spoil(tensor, file_, "bad_entry", "has a storage of another size than the pickle says");
  }
  return skipped + tensor.Span() * width <= *id->bytes;
}

bool Rebuilder::RebuildArray(Bytes callee, const Pickled& call, StoredTensor& array) {
  // The state is (version, shape, dtype, is Fortran order, bytes).
  const Pickled& parts = callee == kReconstruct ? call.state() : call.arguments();
  const Pickled& dtype = parts[callee == kReconstruct ? 2 : callee == kScalar ? 0 : 1];
  const Pickled& data = parts[callee == kReconstruct ? 4 : callee == kScalar ? 1 : 0];
  if (dtype.kind != ValueKind::kCall) return false;
  if (dtype.callee() == "numpy.dtype" && dtype.arguments()[0].is_text()) {
    SetArrayType(dtype.arguments()[0].text.substr(0, kMaxGlobalBytes), array);
    array.is_big_endian = dtype.state()[1].text == ">";
  } else {
    array.foreign_dtype = LastPartOf(dtype.callee());
  }
  if (callee != kScalar) {
    const std::optional<Shape> shape = CountsOf(parts[callee == kReconstruct ? 1 : 2]);
    if (!shape) return false;
    array.shape = *shape;
    const Pickled& order = parts[3];
    if (order.text == "F" || (order.kind != ValueKind::kFloat && order.integer != 0)) {
      array.strides = FortranStrides(array.shape);
    } else if (order.text == "K" && !Transpose(CountsOf(parts[4]).value_or(Shape{}), array)) {
      return false;
    }
  }
  if (!array.has_values()) return true;
  array.source = BytesOf(data);
  array.member = pickle_member_;
  return array.source != nullptr &&
         ElementsIn(array.shape).value_or(0) * InfoOf(array.dtype).bytes == array.source->size();
}

const File* Rebuilder::BytesOf(const Pickled& data) {
  const bool is_encoded = data.callee() == "_codecs.encode";
  const Pickled& stored = is_encoded ? data.arguments()[0] : data;
  const auto [copy, is_new] = copies_.try_emplace({&stored, is_encoded});
  if (!is_new) return copy->second;
  std::optional<std::string> bytes;
  if (is_encoded) {
    if (data.arguments()[1].text == "latin1") bytes = FromLatin1(stored.text);
  } else if (data.kind == ValueKind::kBytes || data.kind == ValueKind::kOldString ||
             data.callee() == "builtins.bytes") {
    bytes = data.text;
  }
  if (!bytes) return nullptr;
  listing_.sources.push_back(
      std::make_shared<HeldFile>(file_.path(), SharedBytes::Own(*std::move(bytes))));
  return copy->second = listing_.sources.back().get();
}

}  // namespace loupe::pytorch
