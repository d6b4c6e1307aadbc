// The native half of `ratio.js`: native BANK QUALITY VOICES FRAMES best|baseline
// It prints CPU seconds, and a hash of the last block.
#include <dalsegno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BLOCK 4096

static void must(dsg_status status) {
    if (status < 0) {
        fprintf(stderr, "%s\n", dsg_last_error());
        exit(1);
    }
}

int main(int count, char **arguments) {
    if (count != 6) return 2;
    dsg_config config = DSG_INIT(dsg_config);
    config.quality = strcmp(arguments[2], "cubic") ? DSG_QUALITY_SINC : DSG_QUALITY_CUBIC;
    config.vector_unit = strcmp(arguments[5], "baseline") ? 0 : DSG_VECTORS_BASELINE;
    config.offline = config.pumped = 1;
    dsg_engine *engine;
    must(dsg_engine_create(&config, &engine));
    must(dsg_load(engine, arguments[1], NULL));
    int voices = atoi(arguments[3]);
    if (voices == 0) must(dsg_start(engine, "main"));
    for (int voice = 0; voice < voices; voice++) {
        dsg_play_options options = DSG_INIT(dsg_play_options);
        options.pitch = (float)(voice - 128) / 16;
        options.pan = (float)(voice % 16 - 8) / 8;
        must(dsg_play_with(engine, "loop", &options, NULL, 0, NULL));
    }

    static float samples[2 * BLOCK];
    clock_t begun = clock();
    for (int frame = 0; frame < atoi(arguments[4]); frame += BLOCK) {
        must(dsg_render(engine, samples, BLOCK));
        must(dsg_pump(engine));
    }
    double seconds = (double)(clock() - begun) / CLOCKS_PER_SEC;

    uint32_t hash = 0, bits;
    for (int at = 0; at < 2 * BLOCK; at++) {
        memcpy(&bits, &samples[at], sizeof bits);
        hash = hash * 31 + bits;
    }
    printf("%f %u\n", seconds, hash);
    return 0;
}
