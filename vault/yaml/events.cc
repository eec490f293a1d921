#include "vault/yaml/events.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "vault/yaml/lines.h"

namespace datanotes::yaml {

Events::Events(std::string_view input) : input_(input.empty() ? "" : input) {
  if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
  yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
  yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(input_.data()),
                               input_.size());
}

Events::~Events() {
  yaml_event_delete(&event_);
  yaml_parser_delete(&parser_);
}

const yaml_event_t* Events::Next() {
  yaml_event_delete(&event_);
  if (yaml_parser_parse(&parser_, &event_) != 0) return &event_;
  if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
  return nullptr;
}

Fault Events::Describe() const {
  if (parser_.error == YAML_READER_ERROR) {
    return {
        LineNumber(input_, std::min(parser_.problem_offset, input_.size())) - 1,
        fmt::format("it holds the control character U+{:04X}; remove it", parser_.problem_value)};
  }
  const std::string_view problem = parser_.problem;
  // What is left open is noticed late, so the place to look is where it began.
  const bool unclosed = problem.ends_with("end of stream") || problem.ends_with("expected ':'") ||
                        problem.find("expected ','") != std::string_view::npos;
  const size_t line = unclosed ? parser_.context_mark.line : parser_.problem_mark.line;
  size_t start = 0;
  for (size_t i = 0; i < line && start < input_.size(); ++i) start = NextLine(input_, start);
  if (auto fault = BlameNoBreakSpace(input_.substr(0, LineEnd(input_, start)))) return *fault;
  if (At(input_, input_.find_first_not_of(' ', start)) == '\t') {
    return {static_cast<int>(line), "it is indented with a tab; indent with spaces"};
  }
  return {static_cast<int>(line),
          fmt::format("it is not valid YAML ({}); check its indentation, quotes and brackets, and "
                      "put text with special characters in double quotes",
                      problem)};
}

}  // namespace datanotes::yaml
