// What HDF5 does on files counts for its caller.
// REQUIRES: hdf5, strace
// RUN: instr-cc -O1 -g %s $(pkg-config --cflags --libs hdf5-serial) -o program && %same_as_strace trace -- ./program
// RUN: %expect io trace -- "row(function='checkpoint', operation='write')['bytes'] > 800000"
#include "Keep.h"

#include <hdf5/serial/hdf5.h>

KEEP int checkpoint(const double *Field, hsize_t Size) {
  const hid_t File =
      H5Fcreate("data.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t Set = H5Dcreate2(File, "field", H5T_NATIVE_DOUBLE,
                               H5Screate_simple(1, &Size, 0), H5P_DEFAULT,
                               H5P_DEFAULT, H5P_DEFAULT);
  return H5Dwrite(Set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                  Field) ||
         H5Dclose(Set) || H5Fclose(File);
}

int main(void) {
  static double Field[100000];
  return checkpoint(Field, 100000);
}
