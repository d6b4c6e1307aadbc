// Plays the jungle demo, and tells it about each number of enemies that you type.
#include <dalsegno.h>
#include <stdio.h>

int main(int argc, char **argv) {
    dsg_engine *engine;
    if (dsg_engine_open(NULL, &engine) < 0 || dsg_load(engine, argc > 1 ? argv[1] : "jungle.dsb", NULL) < 0)
        return fprintf(stderr, "%s\n", dsg_last_error()), dsg_engine_destroy(engine), 1;
    dsg_start(engine, "main");
    for (int enemies; printf("enemies? "), fflush(stdout), scanf("%d", &enemies) == 1;)
        dsg_set(engine, "numberofenemies", enemies);
    return dsg_engine_destroy(engine);
}
