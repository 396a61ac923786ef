static void store(volatile int *Cell) { *Cell = 1; }

int main(void) { store(0); }
