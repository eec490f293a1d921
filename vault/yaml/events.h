#pragma once

#include <yaml.h>

#include <string_view>

#include "vault/yaml/lines.h"

namespace datanotes::yaml {

// libyaml's events, one at a time. `input` is UTF-8 without a BOM, and must outlive them.
class Events {
 public:
  explicit Events(std::string_view input);
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events();

  // Valid until the next call. Null after a fault.
  const yaml_event_t* Next();
  // That fault, in words for the note's author. Its line counts from 0.
  Fault Describe() const;

 private:
  std::string_view input_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

}  // namespace datanotes::yaml
