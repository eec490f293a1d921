#include "tests/unit/disk/scratch.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace datanotes {

namespace fs = std::filesystem;

Scratch::Scratch() {
  const fs::path parent = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : fs::temp_directory_path();
  std::string name = fs::canonical(parent) / "datanotes-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  root_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void Scratch::Write(std::string_view name, std::string_view bytes) const {
  fs::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << bytes;
}

std::string Scratch::Read(std::string_view name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(root_ / name, std::ios::binary).rdbuf();
  return bytes.str();
}

Tree Scratch::ReadTree(std::string_view folder) const {
  Tree tree;
  const std::string top = root_ / folder / "";
  for (const auto& entry : fs::recursive_directory_iterator(top)) {
    const std::string name = entry.path().native().substr(top.size());
    if (entry.is_directory()) {
      tree[name + '/'];
    } else {
      tree[name] = Read(top + name);
    }
  }
  return tree;
}

void Scratch::Become(const Tree& tree) const {
  const size_t prefix = root_.native().size() + 1;
  std::vector<fs::path> gone;
  for (const auto& entry : fs::recursive_directory_iterator(root_)) {
    const bool stays =
        entry.is_directory() && tree.contains(entry.path().native().substr(prefix) + '/');
    if (!stays) gone.push_back(entry.path());
  }
  for (const fs::path& path : gone) fs::remove_all(path);
  for (const auto& [name, bytes] : tree) {
    if (name.ends_with('/')) {
      fs::create_directories(root_ / name);
    } else {
      Write(name, bytes);
    }
  }
}

}  // namespace datanotes
