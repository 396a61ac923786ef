// Where return stubs lie, for C++ and for the assembler; see ReturnStubs.h.
#ifndef INSTR_RUNTIME_CORE_RETURNSTUBLAYOUT_H
#define INSTR_RUNTIME_CORE_RETURNSTUBLAYOUT_H

// NOLINTBEGIN(modernize-macro-to-enum): the assembler reads these.
/// The size of a stub's code, and also of its data.
#define RETURN_STUB_SIZE 32
/// All the stubs' code takes this much, and their data follows in the same
/// order. So this is also the distance from a stub's code to its data, and from
/// there to its `NextEvent`.
#define RETURN_STUB_AREA 0x800000
/// For `bucketOf`.
#define STUB_BUCKET_BITS 13
#define STUB_HASH_FACTOR 0x9e3779b1
// NOLINTEND(modernize-macro-to-enum)

#endif
