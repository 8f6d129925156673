// Times a graph through the C library, for hosts.py: cook GRAPH.json

#include <pcg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WARM_UP = 100, RUNS = 201 };

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int count, char **arguments) {
    const PcgEngineOptions options = {.size = sizeof options, .backend = PCG_BACKEND_CPU};
    PcgEngine *engine;
    PcgGraph *graph;
    double times[WARM_UP + RUNS];
    if (count != 2 || pcg_engine_new(&options, &engine) || pcg_graph_load(arguments[1], NULL, &graph)) return 1;
    for (int run = 0; run < WARM_UP + RUNS; run++) {
        PcgCooked *cooked;
        const double began = milliseconds();
        if (pcg_cook(engine, graph, NULL, &cooked)) return 1;
        times[run] = milliseconds() - began;
        pcg_free(cooked);
    }
    qsort(times + WARM_UP, RUNS, sizeof *times, ascending);
    printf("{\"medianMs\": %f}\n", times[WARM_UP + RUNS / 2]);
}
