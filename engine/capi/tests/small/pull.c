/* Writes ten seconds of a bank's `main` as raw floats, with a library that has no device. */
#include <dalsegno.h>
#include <stdio.h>

enum { FRAMES = 480000 };
static float samples[2 * FRAMES];

int main(int count, char **arguments) {
    dsg_engine *engine;
    uint32_t latency;
    if (count != 2 || dsg_engine_create(NULL, &engine) || dsg_load(engine, arguments[1], NULL) ||
        dsg_start(engine, "main") || dsg_latency(engine, &latency) || dsg_render(engine, samples, latency) ||
        dsg_render(engine, samples, FRAMES)) {
        fprintf(stderr, "%s\n", dsg_last_error());
        return 1;
    }
    return fwrite(samples, sizeof samples, 1, stdout) != 1 || dsg_engine_destroy(engine);
}
