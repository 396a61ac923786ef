#include <instr/instr.h>
void part(void) {
  INSTR_BEGIN("step");
  INSTR_END("step");
}
