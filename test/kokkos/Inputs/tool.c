// A user's own tool, which prints what it is told.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct Space { char Name[64]; };
static uint64_t Kernels = 700;

void kokkosp_init_library(int Order, uint64_t Version, uint32_t Count, void *Devices) { puts("tool: init"); }
void kokkosp_finalize_library(void) { puts("tool: finalize"); }
void kokkosp_allocate_data(struct Space In, const char *Label, const void *Data, uint64_t Bytes) {
  printf("tool: %s %s %lu\n", In.Name, Label, Bytes);
}
void kokkosp_begin_fence(const char *Label, uint32_t Device, uint64_t *Id) { printf("tool: fence %s\n", Label); }
void kokkosp_create_profile_section(const char *Label, uint32_t *Id) { *Id = 41; }
void kokkosp_start_profile_section(uint32_t Id) { printf("tool: section %u\n", Id); }
#ifndef NO_KERNELS
void kokkosp_begin_parallel_for(const char *Label, uint32_t Device, uint64_t *Id) { printf("tool: %s is %lu\n", Label, *Id = ++Kernels); }
void kokkosp_end_parallel_for(uint64_t Id) { printf("tool: end of %lu\n", Id); }
#endif
