#include "formats/text_log/text_log.h"
namespace loupe {
std::vector<FoundTextLog> FindTextLogs(const Paths&, Heads&, Discovery&) { return {}; }
std::unique_ptr<StreamReader> ReadTextLog(const File&, Run&, Diagnostics&) { return nullptr; }
}  // namespace loupe
