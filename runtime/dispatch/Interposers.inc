// Assembly: applies a processor's `interposer` macro to every row of the tables.
        .globl  InstrInterposers, InstrInterposersEnd
        .hidden InstrInterposers, InstrInterposersEnd
InstrInterposers:
        .set    row, 0
#define INSTR_API(Symbol, ...) interposer Symbol; .set row, row + 1
#include "abi/apis/All.def"

        // MPI's rows come first.
        .set    row, 0
#include "MpiBindings.inc"
InstrInterposersEnd:
