/* Loop-heavy image work: noise, resampling, block compression and rectangle packing (libstb-dev). */
#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#define STB_RECT_PACK_IMPLEMENTATION
#include <stdio.h>
#include <string.h>

#include <stb/stb_dxt.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_perlin.h>
#include <stb/stb_rect_pack.h>

#ifndef ROUNDS
#define ROUNDS 1
#endif
enum { SIDE = 96, LARGE = 160, RECTANGLES = 250 };
static unsigned char image[SIDE * SIDE * 4], resized[LARGE * LARGE * 4];
static stbrp_rect rectangles[RECTANGLES];
static stbrp_node nodes[512];

static unsigned compress(void) {
  unsigned hash = 0;
  for (int y = 0; y < LARGE; y += 4) {
    for (int x = 0; x < LARGE; x += 4) {
      unsigned char block[64], packed[16];
      for (int row = 0; row < 4; ++row) memcpy(block + 16 * row, resized + ((y + row) * LARGE + x) * 4, 16);
      stb_compress_dxt_block(packed, block, 1, STB_DXT_HIGHQUAL);
      for (int i = 0; i < 16; ++i) hash = hash * 31 + packed[i];
    }
  }
  return hash;
}

static unsigned pack(void) {
  stbrp_context context;
  stbrp_init_target(&context, 512, 512, nodes, 512);
  stbrp_setup_heuristic(&context, STBRP_HEURISTIC_Skyline_BF_sortHeight);
  for (int i = 0; i < RECTANGLES; ++i) rectangles[i] = (stbrp_rect){i, 4 + i * 7 % 29, 4 + i % 31};
  stbrp_pack_rects(&context, rectangles, RECTANGLES);
  unsigned area = 0;
  for (int i = 0; i < RECTANGLES; ++i) area += rectangles[i].was_packed * rectangles[i].w * rectangles[i].h;
  return area;
}

int main(void) {
  unsigned hash = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    for (int i = 0; i < SIDE * SIDE * 4; ++i)
      image[i] = (int)(128 + 90 * stb_perlin_fbm_noise3(i / 4 % SIDE / 20.f, i / 4 / SIDE / 20.f, i % 4 + .5f, 2, .5f, 2));
    stbir_resize_uint8_srgb(image, SIDE, SIDE, 0, resized, LARGE, LARGE, 0, 4, 3, 0);
    hash += compress() + pack();
    stbir_resize_uint8(resized, LARGE, LARGE, 0, image, SIDE, SIDE, 0, 4);
    hash += image[1234];
  }
  printf("%x\n", hash);
  return 0;
}
