#include <cstdio>

int main(int argc, char**) {
  try {
    throw argc;
  } catch (int caught) {
    std::printf("caught %d\n", caught);
  }
}
