// Each target says what the numbers of its input's fields mean. seeds.mjs writes such inputs.
#pragma once

#include "fields.h"

namespace loupe::fuzz {

// 1: an event, which gets its checksums. 2: bytes that go into the file as they are.
void FuzzEvents(const Fields& input);

// 1: a table. 2: JSON Lines. 3: a trainer_state.json. Only the first that is there is read.
void FuzzTextLog(const Fields& input);

// 1: a YAML config. 2: a JSON config. 3: the summary of Hugging Face's arguments. 4: CleanRL's
// table.
void FuzzConfig(const Fields& input);

// 1: a TensorProto. 2: a slice in Python's notation.
void FuzzTensor(const Fields& input);

// 1: a GraphDef or a SavedModel. 2: the JSON of a Keras model.
void FuzzGraph(const Fields& input);

// 1: a GraphDef. 2: the RunMetadata of a traced step. 3: that of a traced function.
void FuzzMemory(const Fields& input);

// 1 to 6: a record of that file of a dump, which gets its checksums.
void FuzzDump(const Fields& input);

// 1: a tensor {1: key, 2: entry, 3: stored bytes, 4: its one string}, which gets its place and
// checksums. 2: a block of the index, which gets its checksum. 3: the index as it is. 4: the start
// of the data file. 5: the state file. 6: a block of the index in Snappy, which gets its checksum.
void FuzzCheckpoint(const Fields& input);

// 1: the config. 2: the vectors. 3: the labels.
void FuzzProjector(const Fields& input);

// 1: bytes of the file as they are. 2: a tar header, which gets its checksum.
void FuzzArchive(const Fields& input);

// 1: the JSON of a header, which gets its length. 2: the bytes after it. 3: the file as it is.
// 4: an index, whose shards may be a.safetensors, b.safetensors and c.safetensors.
void FuzzSafetensors(const Fields& input);

// These three take the file as it is in 1. Else it is a zip of the members in 2 {1: name,
// 2: content}, which get their checksums, and are deflated if there is a 3.
void FuzzPyTorch(const Fields& input);
void FuzzKeras(const Fields& input);
void FuzzNumPy(const Fields& input);

// 1: a trace in JSON as it is. Else 2: the text of one event, and 3: that of the keys before them.
void FuzzChromeTrace(const Fields& input);

// These two take the file as it is in 1.
void FuzzXSpace(const Fields& input);
void FuzzSnapshot(const Fields& input);

using Target = void (*)(const Fields&);

constexpr std::pair<Bytes, Target> kTargets[] = {{"archive", FuzzArchive},
                                                 {"checkpoint", FuzzCheckpoint},
                                                 {"config", FuzzConfig},
                                                 {"text_log", FuzzTextLog},
                                                 {"dump", FuzzDump},
                                                 {"events", FuzzEvents},
                                                 {"graph", FuzzGraph},
                                                 {"memory", FuzzMemory},
                                                 {"projector", FuzzProjector},
                                                 {"safetensors", FuzzSafetensors},
                                                 {"tensor", FuzzTensor},
                                                 {"pytorch", FuzzPyTorch},
                                                 {"keras", FuzzKeras},
                                                 {"numpy", FuzzNumPy},
                                                 {"chrome_trace", FuzzChromeTrace},
                                                 {"xplane", FuzzXSpace},
                                                 {"cuda_snapshot", FuzzSnapshot}};

}  // namespace loupe::fuzz
