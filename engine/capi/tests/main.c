// tests JUNGLE.dsb FOLDER: leaves in FOLDER a recording, and the samples that replaying it must give.
#include "check.h"

int main(int argc, char **argv) {
    CHECK(argc == 3);
    test_misuse(argv[1]);
    test_playing(argv[1], argv[2]);
    test_mixing(argv[1]);
    test_music(argv[1]);
    test_listening(argv[2]);
    test_outside();
    test_speakers(argv[1]);
    test_shutdown(argv[1]);
    return 0;
}
