// Listening for tools, with no tool. .ci/c-library attaches one to the example game.
#define _POSIX_C_SOURCE 200809L
#include <unistd.h>

#include "check.h"

static void note(void *user, uint32_t level, const char *text) {
    (void)level;
    *(int *)user += strstr(text, "listening for tools on 127.0.0.1:") != NULL;
}

void test_listening(const char *folder) {
    char games[1024];
    snprintf(games, sizeof games, "%s/listening", folder);
    dsg_engine *engine;
    dsg_config config = DSG_INIT(dsg_config);
    config.pumped = 1;
    OK(dsg_engine_create(&config, &engine));
    int told = 0;
    OK(dsg_set_log(engine, note, &told));

    dsg_listen_options options = DSG_INIT(dsg_listen_options);
    options.folder = games;
    options.address = "nowhere";
    CHECK(dsg_listen(engine, &options) == DSG_ERROR_ARGUMENT && strstr(dsg_last_error(), "options.address"));
    options.address = "127.0.0.1:0";
    options.token = "short";
    CHECK(dsg_listen(engine, &options) == DSG_ERROR_ARGUMENT && strstr(dsg_last_error(), "token"));
    options.token = NULL;
    OK(dsg_listen(engine, &options));
    OK(dsg_stop_listening(engine));
    CHECK(rmdir(games) == 0);

    // Its notice keeps the folder from being removed, until the engine has gone.
    OK(dsg_listen(engine, &options));
    OK(dsg_pump(engine));
    CHECK(told == 2 && rmdir(games) != 0);
    OK(dsg_engine_destroy(engine));
    CHECK(rmdir(games) == 0);
}
