#include "Keep.h"
LEAF(NAME)
void run(void) {
  for (int I = 0; I < 10; ++I)
    NAME();
#pragma omp parallel num_threads(1)
  TOUCH();
}
