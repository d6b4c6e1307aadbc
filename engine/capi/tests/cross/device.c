// device BANK: plays a second of `main` through the system's default device, which the caller has made up.
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "../check.h"

int main(int argc, char **argv) {
    const struct timespec pause = {0, 10 * 1000 * 1000};
    dsg_engine *engine;
    dsg_device listed = DSG_INIT(dsg_device), playing = DSG_INIT(dsg_device);
    dsg_clock clock = DSG_INIT(dsg_clock);
    CHECK(argc == 2);
    OK(dsg_list_device(0, &listed));
    OK(dsg_engine_open(NULL, &engine));
    OK(dsg_get_device(engine, &playing));
    CHECK(strcmp(playing.id, listed.id) == 0);
    OK(dsg_load(engine, argv[1], NULL));
    OK(dsg_start(engine, "main"));
    OK(dsg_get_clock(engine, &clock));
    const uint64_t end = clock.heard + clock.rate;
    for (int waits = 0; clock.heard < end; waits++) {
        CHECK(waits < 6000);
        nanosleep(&pause, NULL);
        OK(dsg_get_clock(engine, &clock));
    }
    OK(dsg_engine_destroy(engine));
    return 0;
}
