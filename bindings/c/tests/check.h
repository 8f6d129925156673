// What the tests share. Each ends the program at its first failure.

#include <pcg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, __LINE__, #condition)
#define OK(call) ok(call, __LINE__)
#define FAILS(call, words) fails(call, words, __LINE__)
#define SIZED(type, name) type name = {.size = sizeof(type)}
#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline void expect(int holds, int line, const char *what) {
    if (holds) return;
    fprintf(stderr, "line %d: %s\n", line, what);
    exit(1);
}

static inline void ok(PcgError *error, int line) { expect(!error, line, pcg_error_message(error)); }

static inline void fails(PcgError *error, const char *words, int line) {
    expect(error != NULL, line, "there was no error");
    expect(strstr(pcg_error_message(error), words) != NULL, line, pcg_error_message(error));
    pcg_free(error);
}

static inline int is(PcgString view, const char *text) {
    return view.data && view.length == strlen(text) && memcmp(view.data, text, view.length) == 0;
}
