extern "C" void unseen(void (*Call)()) {
  Call();
  asm volatile("");
}
