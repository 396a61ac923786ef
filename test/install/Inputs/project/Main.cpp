extern "C" void part();
int main() {
  for (int I = 0; I < 3; ++I)
    part();
}
