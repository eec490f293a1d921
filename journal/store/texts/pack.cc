#include "journal/store/texts/pack.h"

#include <zstd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>

#include "base/error.h"
#include "base/limits.h"

namespace datanotes {
namespace {

constexpr size_t kLengthBytes = sizeof(uint32_t);
// Far above any pack that we write, so that a damaged header cannot ask for all memory.
constexpr size_t kMaxPackBytes = 4 * kMaxNoteBytes;
// The ordinary match finder forgets most of a base that is larger than this.
constexpr size_t kLongBaseBytes = size_t{64} << 10;

// Making a context costs more than a small frame does, so each thread keeps one of each kind.
template <auto Create, auto Free>
auto* ThreadContext() {
  thread_local const std::unique_ptr<std::remove_pointer_t<decltype(Create())>, decltype(Free)>
      context(Create(), Free);
  if (!context) throw std::bad_alloc();
  return context.get();
}

static_assert(std::endian::native == std::endian::little, "a pack's lengths are little-endian");

std::string JoinTexts(std::span<const std::string_view> texts) {
  size_t size = 0;
  for (const std::string_view text : texts) size += kLengthBytes + text.size();
  std::string joined;
  joined.reserve(size);
  for (const std::string_view text : texts) {
    const auto length = static_cast<uint32_t>(text.size());
    joined.append(reinterpret_cast<const char*>(&length), kLengthBytes).append(text);
  }
  return joined;
}

void ReferToBase(ZSTD_CCtx* context, std::string_view base, size_t size) {
  const int window = std::max(static_cast<int>(std::bit_width(base.size() + size)),
                              ZSTD_cParam_getBounds(ZSTD_c_windowLog).lowerBound);
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, ZSTD_CLEVEL_DEFAULT);
  ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, window);
  if (base.size() > kLongBaseBytes) {
    ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
  }
  ZSTD_CCtx_refPrefix(context, base.data(), base.size());
}

}  // namespace

std::string CompressPack(std::span<const std::string_view> texts, std::string_view base) {
  const std::string joined = JoinTexts(texts);
  ZSTD_CCtx* context = ThreadContext<ZSTD_createCCtx, ZSTD_freeCCtx>();
  ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
  if (!base.empty()) ReferToBase(context, base, joined.size());

  std::string frame(ZSTD_compressBound(joined.size()), '\0');
  const size_t size =
      ZSTD_compress2(context, frame.data(), frame.size(), joined.data(), joined.size());
  if (ZSTD_isError(size) != 0) {
    Fail(Code::kIo, "cannot compress a note's text: {}", ZSTD_getErrorName(size));
  }
  frame.resize(size);
  frame.shrink_to_fit();
  return frame;
}

std::optional<Pack> Pack::Decompress(std::string_view frame, std::string_view base) {
  // zstd's codes for an unknown size and a bad header are huge too.
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > kMaxPackBytes) return std::nullopt;
  Pack pack;
  pack.bytes_.resize(size);
  ZSTD_DCtx* context = ThreadContext<ZSTD_createDCtx, ZSTD_freeDCtx>();
  ZSTD_DCtx_reset(context, ZSTD_reset_session_and_parameters);
  if (!base.empty()) ZSTD_DCtx_refPrefix(context, base.data(), base.size());
  if (ZSTD_decompressDCtx(context, pack.bytes_.data(), size, frame.data(), frame.size()) != size) {
    return std::nullopt;
  }
  if (!pack.FindStarts()) return std::nullopt;
  return pack;
}

Pack Pack::Of(std::span<const std::string_view> texts) {
  Pack pack;
  pack.bytes_ = JoinTexts(texts);
  Ensure(pack.FindStarts());
  return pack;
}

bool Pack::FindStarts() {
  size_t start = 0;
  while (start + kLengthBytes <= bytes_.size()) {
    starts_.push_back(static_cast<uint32_t>(start));
    uint32_t length = 0;
    std::memcpy(&length, &bytes_[start], kLengthBytes);
    start += kLengthBytes + length;
  }
  starts_.push_back(static_cast<uint32_t>(start));
  return start == bytes_.size();
}

std::string_view Pack::text(size_t place) const {
  if (place >= size()) return {};
  const size_t start = starts_[place] + kLengthBytes;
  return std::string_view(bytes_).substr(start, starts_[place + 1] - start);
}

}  // namespace datanotes
