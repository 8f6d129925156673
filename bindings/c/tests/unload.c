// Loads the library, leaves a world cooking, shuts down and unloads, as an editor does with a plugin.
// Usage: unload LIBRARY WORLD.json

#include <dirent.h>
#include <dlfcn.h>
#include <pcg.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(function, ...) ((__typeof__(function) *)dlsym(library, #function))(__VA_ARGS__)

static int threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = -2;
    while (readdir(tasks)) count++;
    closedir(tasks);
    return count;
}

static void *library;

// The system keeps a library for as long as a thread that called it lives, so this one ends.
static void *play(void *path) {
    PcgEngine *engine;
    PcgWorld *world;
    const PcgView view = {.size = sizeof view, .positions = (double[]){0, 0, 0}, .viewer_count = 1};
    PcgUpdate update = {.size = sizeof update};
    if (CALL(pcg_engine_new, NULL, &engine) || CALL(pcg_world_load, engine, path, NULL, &world)) exit(1);
    while (!update.cooked) {
        if (CALL(pcg_world_poll, world, &view, &update)) exit(2);
    }
    if (update.is_settled || threads() < 3) exit(3);
    CALL(pcg_shutdown);
    return NULL;
}

int main(int count, char **arguments) {
    for (int round = 0; round < 5 && count == 3; round++) {
        pthread_t thread;
        if (!(library = dlopen(arguments[1], RTLD_NOW))) return 4;
        pthread_create(&thread, NULL, play, arguments[2]);
        pthread_join(thread, NULL);
        dlclose(library);
        if (dlopen(arguments[1], RTLD_NOW | RTLD_NOLOAD)) return 5;
    }
    puts("unload: 1 passed, 0 failed");
}
