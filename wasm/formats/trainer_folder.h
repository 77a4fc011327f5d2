// Hugging Face's Trainer saves a folder such as "checkpoint-500", with the model, the optimizer and
// the random generators each in a file of its own. Training resumes from all of them, so they are
// one checkpoint.
#pragma once

#include "formats/format.h"

namespace loupe {

// Opens the units that JoinTrainerFolders() plans. It finds none by itself.
extern const Format kTrainerFolderFormat;

// Replaces the checkpoints of each such folder by one unit, which is named after the folder.
void JoinTrainerFolders(const Paths& paths, Discovery& found);

}  // namespace loupe
