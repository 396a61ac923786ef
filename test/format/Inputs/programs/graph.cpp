// What cuda.c needs beyond test/cuda's stand-in.
extern "C" int cudaGraphLaunch(void *, void *) { return 0; }
