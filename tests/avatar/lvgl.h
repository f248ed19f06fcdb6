/* A stand-in with the layout of LVGL 9's image descriptor on a little-endian chip. */
#pragma once
#include <stdint.h>

#define LV_IMAGE_HEADER_MAGIC (0x19)
typedef enum { LV_COLOR_FORMAT_RGB565 = 0x12 } lv_color_format_t;

typedef struct {
    uint32_t magic : 8, cf : 8, flags : 16;
    uint32_t w : 16, h : 16;
    uint32_t stride : 16, reserved_2 : 16;
} lv_image_header_t;

typedef struct {
    lv_image_header_t header;
    uint32_t data_size;
    const uint8_t *data;
    const void *reserved;
} lv_image_dsc_t;
