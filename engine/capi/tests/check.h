// What the C tests share. They are compiled both as C99 and as C++17.
#ifndef CHECK_H
#define CHECK_H

#include <dalsegno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
    ((condition) ? (void)0 \
                 : (fprintf(stderr, "%s:%d: %s; last error: %s\n", __FILE__, __LINE__, #condition, dsg_last_error()), \
                    exit(1)))

#define OK(call) CHECK((call) == DSG_OK)

void test_listening(const char *folder);
void test_misuse(const char *bank);
void test_mixing(const char *bank);
void test_speakers(const char *bank);
void test_music(const char *bank);
void test_outside(void);
void test_shutdown(const char *bank);
void test_playing(const char *bank, const char *folder);

#endif
