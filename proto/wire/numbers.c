#include "proto/wire/numbers.h"

static inline void narrow(uint8_t *bytes, const uint32_t *numbers, size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < width; byte++)
            bytes[i * width + byte] = (uint8_t)(numbers[i] >> 8 * byte);
}

static inline void widen(uint32_t *numbers, const uint8_t *bytes, size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t number = 0;
        for (size_t byte = 0; byte < width; byte++)
            number |= (uint32_t)bytes[i * width + byte] << 8 * byte;
        numbers[i] = number;
    }
}

/* Here and below, each width has a call of its own, so that its loop is compiled for it. */
void pack_numbers(Packer *packer, const char *key, const uint32_t *numbers, size_t count)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= numbers[i];
    size_t width = bits <= UINT8_MAX ? 1 : bits <= UINT16_MAX ? 2 : 4;
    g_autofree uint8_t *bytes = g_malloc(count * width + 1);
    if (width == 1)
        narrow(bytes, numbers, count, 1);
    else if (width == 2)
        narrow(bytes, numbers, count, 2);
    else
        narrow(bytes, numbers, count, 4);
    pack_binary(packer, key, bytes, count * width);
}

uint32_t *field_numbers(const Value *map, const char *key, size_t count)
{
    size_t size = 0;
    const uint8_t *bytes = field_bytes(map, key, &size);
    if (!bytes || count > size || (size != count && size != 2 * count && size != 4 * count))
        return NULL;
    uint32_t *numbers = g_new(uint32_t, count + 1);
    if (size == count)
        widen(numbers, bytes, count, 1);
    else if (size == 2 * count)
        widen(numbers, bytes, count, 2);
    else
        widen(numbers, bytes, count, 4);
    return numbers;
}
