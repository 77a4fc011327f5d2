#include <map>

#include "driver.h"
#include "formats/tf_bundle/checksum.h"
#include "formats/tf_bundle/table.h"
#include "formats/tf_bundle/table_writer.h"
#include "targets.h"
#include "testing/weight_files.h"

namespace loupe::fuzz {
namespace {

std::string StoredString(Bytes text) {
  std::string length;
  AppendRaw(length, static_cast<uint32_t>(text.size()));
  std::string stored;
  AppendVarint(stored, text.size());
  AppendRaw(stored, MaskedCrc32c(length));
  return stored += text;
}

// The fields that place and sum the bytes come first, so that those of the input override them.
std::string PlacedEntry(Bytes entry, Bytes stored, size_t offset) {
  const Fields fields = ParseFields(entry).value_or(Fields{});
  auto dtype = DType::kInvalid;
  for (const Field& field : fields) {
    if (field.number == 1) dtype = static_cast<DType>(field.value);
  }
  uint64_t elements = 1;
  for (const Field& axis : ParseFields(PartOf(fields, 2)).value_or(Fields{})) {
    const Fields extent = ParseFields(axis.bytes).value_or(Fields{});
    elements *= extent.empty() ? 0 : extent[0].value;
  }
  PieceChecksum checksum(dtype, elements);
  checksum.Add(stored);
  Field sum{6, WireType::kFixed32};
  AppendRaw(sum.bytes, checksum.masked());
  return Varint(4, offset) + Varint(5, stored.size()) + Joined({sum}) + std::string(entry);
}

// Appends a block with its trailer, and returns its handle.
std::string AddBlock(std::string block, std::string& table, bool is_snappy = false) {
  std::string handle;
  AppendVarint(handle, table.size());
  AppendVarint(handle, block.size());
  block += static_cast<char>(is_snappy);
  AppendRaw(table += block, MaskedCrc32c(block));
  return handle;
}

std::string TableOfBlock(const std::string& block, bool is_snappy = false) {
  const std::string restarts("\0\0\0\0\1\0\0\0", 8);
  std::string table;
  const std::string data = AddBlock(block, table, is_snappy);
  std::string footer = AddBlock(restarts, table);
  footer +=
      AddBlock(std::string{'\0', '\0', static_cast<char>(data.size())} + data + restarts, table);
  footer.resize(kTableFooterBytes - sizeof(kTableMagic));
  AppendRaw(table += footer, kTableMagic);
  return table;
}

std::string IndexOf(const Fields& input, std::string& data) {
  if (std::string index = PartOf(input, 3); !index.empty()) return index;
  if (const std::string block = PartOf(input, 2); !block.empty()) return TableOfBlock(block);
  if (const std::string block = PartOf(input, 6); !block.empty()) return TableOfBlock(block, true);
  std::map<std::string, std::string> entries;
  for (const Field& field : input) {
    if (field.number != 1) continue;
    const Fields tensor = ParseFields(field.bytes).value_or(Fields{});
    const std::string key = PartOf(tensor, 1);
    const std::string text = PartOf(tensor, 4);
    const std::string stored = text.empty() ? PartOf(tensor, 3) : StoredString(text);
    entries[key] =
        key.empty() ? PartOf(tensor, 2) : PlacedEntry(PartOf(tensor, 2), stored, data.size());
    data += stored;
  }
  TableWriter table(512);
  for (const auto& [key, entry] : entries) table.Add(key, entry);
  return std::move(table).Finish();
}

void ViewTree(Driver& checkpoint, size_t pick) {
  const std::vector<std::string> ids =
      ValuesOf(checkpoint.Ask("tree.rows", "{'filter':{'shows_empty':true},'end':12}"), "id");
  checkpoint.Ask("tree.rows", "{'filter':{'search':'a'},'end':2}");
  checkpoint.Ask("tree.id", "{'item':1}");
  for (const char* query : {"tree.tiles", "checkpoint.tensors", "checkpoint.extras",
                            "library.objects", "embedding.matrices"})
    checkpoint.Ask(query);
  checkpoint.Ask("tree.keys");
  if (!ids.empty()) checkpoint.Ask("tree.item", "{'id':$}", {ids[pick % ids.size()]});
}

void Save(Driver& checkpoint, size_t pick) {
  const std::vector<std::string> paths =
      ValuesOf(checkpoint.Ask("checkpoint.save_branches"), "path");
  const std::string path = paths.empty() ? "\"\"" : paths[pick % paths.size()];
  checkpoint.Ask("checkpoint.plan_save", "{'cut':{'drop_everywhere':[$]},'format':'npz'}", {path});
  for (const Bytes request :
       {"{'cut':{'root':$}}", "{'cut':{'drop':[$]},'format':'safetensors'}", "{'format':'npz'}"}) {
    checkpoint.Run("checkpoint.save", request, {path}, 2);
  }
}

// With itself.
void Compare(Driver& checkpoint, const std::string& key) {
  const std::string metadata = ReplyIn(checkpoint.Ask("compare.tensors"));
  checkpoint.AttachLastArrays();
  checkpoint.Run("compare.pairs", "{'before':$}", {metadata.empty() ? "null" : metadata}, 2);
  checkpoint.Ask("compare.blocks", "{'spans':[{'key':$,'count':3}]}", {key});
  checkpoint.Ask("compare.differences",
                 "{'batch':{'spans':[{'key':$}]},'before':[{'dtype_number':1}]}", {key});
}

// The queries with which the library writes a checkpoint of one scalar.
void WriteScalar(Driver& any, const std::string& key) {
  any.Ask("bundle.serialize",
          "{'objects':[{'children':[{'name':$,'object':1}]},{'attributes':[{'name':'VARIABLE_VALUE'"
          "}]}]}",
          {key});
  any.Ask("bundle.checksum");
  any.Ask("bundle.string_head");
  any.Ask("bundle.index", "{'tensors':[{'key':$,'dtype':'float32','size':4}],'has_data':true}",
          {key});
}

// `pick` chooses a third of the views, which leaves more time for the reader.
void ViewWeights(Driver& checkpoint, size_t pick) {
  if (!checkpoint.Ask("checkpoint.summary").starts_with(R"({"reply")")) return;
  if (pick % 3 == 0) return ViewTree(checkpoint, pick / 3);
  if (pick % 3 == 1) return Save(checkpoint, pick / 3);
  checkpoint.Run("checkpoint.scan");
  checkpoint.Export();
  const std::vector<std::string> keys = ValuesOf(checkpoint.Ask("checkpoint.tensors"), "key");
  if (keys.empty()) return;
  const std::string& key = keys[pick / 3 % keys.size()];
  checkpoint.Run("checkpoint.check_tensor", "{'key':$}", {key});
  checkpoint.Ask("library.elements", "{'key':$}", {key});
  Compare(checkpoint, key);
  WriteScalar(checkpoint, key);
  checkpoint.ViewTensor(R"({"checkpoint_key":)" + key + "}");
  checkpoint.ViewEmbedding(R"({"name":)" + key + "}");
}

void FuzzWeightFile(Bytes format, const std::string& path, const Fields& input) {
  std::map<std::string, std::string> members;
  for (const Field& field : input) {
    if (field.number != 2) continue;
    const Fields member = ParseFields(field.bytes).value_or(Fields{});
    members[PartOf(member, 1)] = PartOf(member, 2);
  }
  std::string file = PartOf(input, 1);
  if (file.empty()) file = ZipOf(members, !PartOf(input, 3).empty());
  Driver checkpoint(format, {{path, file}});
  checkpoint.Discover();
  ViewWeights(checkpoint, MaskedCrc32c(file));
}

}  // namespace

void FuzzPyTorch(const Fields& input) { FuzzWeightFile("pytorch", "a.pt", input); }
void FuzzKeras(const Fields& input) { FuzzWeightFile("keras", "a.keras", input); }
void FuzzNumPy(const Fields& input) { FuzzWeightFile("numpy", "a.npz", input); }

void FuzzCheckpoint(const Fields& input) {
  std::string data = PartOf(input, 4);
  const std::string index = IndexOf(input, data);
  Driver checkpoint("tensorflow", {{"ckpt.index", index},
                                   {"ckpt.data-00000-of-00001", data},
                                   {"checkpoint", PartOf(input, 5)}});
  checkpoint.Discover();
  ViewWeights(checkpoint, MaskedCrc32c(index));
}

void FuzzSafetensors(const Fields& input) {
  std::string file = PartOf(input, 3);
  if (const std::string header = PartOf(input, 1); file.empty()) {
    AppendRaw(file, uint64_t{header.size()});
    file += header + PartOf(input, 2);
  }
  std::vector<NamedFile> files = {{"a.safetensors", file}};
  if (const std::string index = PartOf(input, 4); !index.empty()) {
    files = {{"m.safetensors.index.json", index}, files[0], {"b.safetensors", file}};
  }
  Driver checkpoint("safetensors", std::move(files));
  checkpoint.Discover();
  ViewWeights(checkpoint, MaskedCrc32c(file));
}

}  // namespace loupe::fuzz
