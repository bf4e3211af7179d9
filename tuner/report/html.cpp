#include "tuner/report/html.hpp"

namespace clhone::report {

std::string Html::safe(std::string_view text) {
  constexpr std::size_t longest = 1000;
  constexpr std::string_view reserved = "<>&\"'";
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool continues_character = (byte & 0xc0) == 0x80 && i < longest + 3;
    if (i >= longest && !continues_character) return escaped + "&hellip;";
    if (reserved.find(text[i]) != std::string_view::npos) {
      escaped += fmt::format("&#{};", byte);
    } else {
      escaped += byte >= ' ' || byte == '\n' ? text[i] : ' ';
    }
  }
  return escaped;
}

}  // namespace clhone::report
