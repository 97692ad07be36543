#include "canvas.hpp"

#include <png.h>
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_easy_font.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <stdexcept>

namespace whorl::io {
namespace {

constexpr int kTextScale = 2;

/// As stb_easy_font lays out the four corners of each stroke.
struct Corner {
  float x;
  float y;
  float z;
  std::array<unsigned char, 4> colour;
};

}  // namespace

Canvas::Canvas(int width, int height, Colour background)
    : width_(width),
      height_(height),
      pixels_(static_cast<std::size_t>(width) * height, background) {}

void Canvas::fill(int left, int top, int width, int height, Colour colour) {
  for (int y = std::max(top, 0); y < std::min(top + height, height_); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + width, width_); ++x)
      pixels_[y * width_ + x] = colour;
  }
}

void Canvas::write(int left, int top, std::string text, Colour colour) {
  constexpr std::size_t kMostStrokes = 16;  // of one letter
  std::vector<std::array<Corner, 4>> strokes(text.size() * kMostStrokes);
  strokes.resize(stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(),
                                     static_cast<int>(strokes.size() * sizeof(strokes[0]))));
  const auto scaled = [](float length) { return static_cast<int>(length) * kTextScale; };
  for (const auto& corners : strokes) {
    fill(left + scaled(corners[0].x), top + scaled(corners[0].y),
         scaled(corners[2].x - corners[0].x), scaled(corners[2].y - corners[0].y), colour);
  }
}

int Canvas::text_width(std::string text) { return stb_easy_font_width(text.data()) * kTextScale; }

std::string Canvas::to_png() const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot encode a picture: ") + image.message);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace whorl::io
