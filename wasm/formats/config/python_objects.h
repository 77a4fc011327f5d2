// What PyYAML's dump of a Python object means as a setting. No class is looked up or called.
#pragma once

#include "base/bytes.h"
#include "model/series/setting.h"

namespace loupe {

// `tag` is what follows "!!python/", such as "object/apply:pathlib.PosixPath". The items of `node`
// have been through this already.
Setting FromPythonObject(Bytes tag, Setting node);

}  // namespace loupe
