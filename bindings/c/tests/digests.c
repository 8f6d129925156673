// Prints the digest of each case that tests/digests.py gives it.

#include "check.h"

static PcgCooked *cook_cell(PcgEngine *engine, const char *path, const char *level, const char *zeros) {
    PcgWorld *world;
    PcgCooked *cooked;
    const double origin[3] = {0};
    const PcgView view = {.size = sizeof view, .positions = origin, .viewer_count = 1, .arcs = origin};
    OK(pcg_world_load(engine, path, NULL, &world));
    OK(pcg_world_update(world, &view, NULL));
    OK(pcg_world_cell(world, level, (int64_t[3]){0}, (strlen(zeros) + 1) / 2, &cooked));
    pcg_free(world);
    return cooked;
}

int main(void) {
    PcgEngine *engine;
    char line[4096], digest[PCG_DIGEST_SIZE];
    OK(pcg_engine_new(NULL, &engine));
    while (fgets(line, sizeof line, stdin)) {
        const char *path = strtok(line, "\t\n"), *level = strtok(NULL, "\t\n");
        PcgGraph *graph = NULL;
        PcgCooked *cooked;
        if (level) {
            cooked = cook_cell(engine, path, level, strtok(NULL, "\t\n"));
        } else {
            OK(pcg_graph_load(path, NULL, &graph));
            OK(pcg_cook(engine, graph, NULL, &cooked));
        }
        OK(pcg_cooked_digest(cooked, digest, sizeof digest));
        puts(digest);
        pcg_free(graph), pcg_free(cooked);
    }
    pcg_shutdown();
}
