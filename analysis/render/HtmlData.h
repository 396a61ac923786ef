// Encodes a page as the JSON that its script reads; html/data.js has the types.
#ifndef INSTR_ANALYSIS_RENDER_HTMLDATA_H
#define INSTR_ANALYSIS_RENDER_HTMLDATA_H

#include "analysis/views/Page.h"

#include <nlohmann/json.hpp>

namespace instr {

/// Users' text is stored once, and cells refer to it by number.
class TextPool {
public:
  size_t idOf(const std::string &Text, bool IsName = false);
  /// Each is a text, or a name's short form and its whole. If they would take
  /// more than `MostBytes`, the longest are shortened.
  nlohmann::json encode(size_t MostBytes) const;
  bool contains(const std::string &Text) const { return Ids.contains(Text); }

private:
  std::unordered_map<std::string, size_t> Ids;
  std::vector<std::pair<const std::string *, bool>> Texts;
};

nlohmann::json encodePage(const Trace &T, const Page &Of);
nlohmann::json encodeTimeline(const Trace &T, const Timeline &Of,
                              TextPool &Pool);
/// A part of the timeline with its own texts, for a served page.
nlohmann::json encodeViewport(const Trace &T, const Timeline &Of);
std::string compactText(const nlohmann::json &Data);
/// The whole HTML file.
std::string fillTemplate(const Trace &T, const Page &Of);

} // namespace instr

#endif
