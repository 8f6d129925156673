// Uses the library as a host would, and then as a careless one would. It runs among the fixtures.

#include "check.h"

static PcgEngine *engine;

static PcgItem *fires_at(const float *positions, size_t count) {
    PcgBuilder *builder;
    PcgItem *item;
    OK(pcg_builder_new(positions, count, &builder));
    OK(pcg_builder_standard_attributes(builder));
    OK(pcg_builder_item(builder, NULL, 0, &item));
    pcg_free(builder);
    return item;
}

static PcgGraph *camp(void) {
    PcgGraph *graph;
    const PcgItem *fires = fires_at((float[]){10, 0, 20, -30, 0, -5}, 6);
    OK(pcg_graph_load("camp.json", NULL, &graph));
    OK(pcg_graph_set_input(graph, "fires", &fires, 1));
    pcg_free(fires);
    return graph;
}

// It frees the cook, which the batch outlives. NULL if there are no tents.
static PcgBatch *tents_of(PcgCooked *cooked) {
    PcgItem *item;
    PcgBatch *batch = NULL;
    SIZED(PcgItemInfo, info);
    OK(pcg_cooked_item(cooked, 0, 0, &item));
    OK(pcg_item_info(item, &info));
    if (info.batch_count) OK(pcg_item_batch(item, 0, &batch));
    pcg_free(cooked);
    pcg_free(item);
    return batch;
}

static void a_graph_takes_geometry_and_an_image_and_gives_matrices_both_ways(void) {
    PcgGraph *graph = camp();
    PcgImage *image;
    PcgCooked *cooked;
    OK(pcg_image_new(2, 2, PCG_SAMPLE_U8, (uint8_t[]){1, 2, 3, 4}, 4, &image));
    FAILS(pcg_graph_set_image(graph, "ground.png", image), "ground.r8");
    OK(pcg_graph_set_image(graph, "ground.r8", image));
    OK(pcg_graph_set_text(graph, "grow.value", "[2, 3, 4] * $size"));
    OK(pcg_cook(engine, graph, NULL, &cooked));
    PcgBatch *tents = tents_of(cooked);
    SIZED(PcgBatchInfo, info);
    OK(pcg_batch_info(tents, &info));
    EXPECT(is(info.asset_id, "tent") && info.count == 2 && !info.has_mesh);
    const float columns[] = {2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 4, 0, 10, 4, 20, 1};
    const float rows[] = {2, 0, 0, -30, 0, 3, 0, 1, 0, 0, 4, -5};
    float copied[24];
    OK(pcg_batch_copy_3x4(tents, copied, 24));
    for (size_t place = 0; place < 16; place++) EXPECT(info.transforms[place] == columns[place]);
    for (size_t place = 0; place < 12; place++) EXPECT(copied[12 + place] == rows[place]);
    FAILS(pcg_batch_copy_3x4(tents, copied, 12), "room for 12 values, but there are 24");
    FAILS(pcg_batch_copy_3x4(tents, NULL, 24), "the buffer is NULL");
    pcg_free(graph), pcg_free(image), pcg_free(tents);
}

static void geometry_comes_back_as_it_went_in(void) {
    PcgBuilder *builder;
    PcgItem *item;
    PcgAttributes *points;
    PcgMesh *mesh;
    const uint32_t quad[] = {0, 1, 2, 3};
    OK(pcg_builder_new((float[]){0, 7, 0, 0, 7, 1, 1, 7, 1, 1, 7, 0}, 12, &builder));
    OK(pcg_builder_polygons(builder, quad, 4, (uint32_t[]){4}, 1));
    OK(pcg_builder_attribute(builder, PCG_DOMAIN_POINT, "pair", PCG_TYPE_I32, 2, (int32_t[]){1, -2, 3, -4, 5, -6, 7, -8}, 8));
    OK(pcg_builder_attribute(builder, PCG_DOMAIN_POINT, "kind", PCG_TYPE_STRING, 1, (const char *[]){"a", "été", "", "a"}, 4));
    OK(pcg_builder_standard_attributes(builder));
    FAILS(pcg_builder_polygons(builder, quad, 4, (uint32_t[]){5}, 1), "add up to 5, but there are 4");
    FAILS(pcg_builder_triangles(builder, (uint32_t[]){0, 1, 9}, 3), "9");
    FAILS(pcg_builder_attribute(builder, PCG_DOMAIN_POINT, "few", PCG_TYPE_U32, 1, quad, 3), "3 values, not 4");
    FAILS(pcg_builder_attribute(builder, PCG_DOMAIN_POINT, "none", PCG_TYPE_U32, 0, quad, 4), "tuples of 0");
    FAILS(pcg_builder_attribute(builder, 9, "where", PCG_TYPE_U32, 1, quad, 4), "not a PCG_DOMAIN_");
    OK(pcg_builder_item(builder, (const char *[]){"roof"}, 1, &item));

    SIZED(PcgItemInfo, info);
    PcgString text;
    OK(pcg_item_info(item, &info));
    OK(pcg_item_tag(item, 0, &text));
    EXPECT(info.kind == PCG_ITEM_GEOMETRY && info.primitive_counts[0] == 4 && info.vertex_points[3] == 3 && is(text, "roof"));

    SIZED(PcgPlane, plane);
    int32_t pairs[8];
    OK(pcg_item_attributes(item, PCG_DOMAIN_POINT, &points));
    OK(pcg_attributes_plane(points, "pair", PCG_TYPE_I32, 1, &plane));
    EXPECT(plane.count == 4 && ((const int32_t *)plane.data)[2 * plane.stride] == -6);
    OK(pcg_attributes_plane(points, "scale", PCG_TYPE_F32, 2, &plane));
    EXPECT(plane.stride == 0 && *(const float *)plane.data == 1);
    OK(pcg_attributes_copy(points, "pair", PCG_TYPE_I32, pairs, 8));
    OK(pcg_attributes_text(points, "kind", 1, 0, &text));
    EXPECT(pairs[6] == 7 && pairs[7] == -8 && is(text, "été"));
    FAILS(pcg_attributes_copy(points, "pair", PCG_TYPE_F32, pairs, 8), "is i32, not f32");
    FAILS(pcg_attributes_copy(points, "pair", PCG_TYPE_I32, pairs, 4), "room for 4");
    FAILS(pcg_attributes_plane(points, "pair", PCG_TYPE_I32, 2, &plane), "no component 2");
    FAILS(pcg_attributes_text(points, "kind", 4, 0, &text), "no element 4");
    FAILS(pcg_attributes_copy_ids(points, NULL, 0), "assignId");

    SIZED(PcgMeshPart, part);
    OK(pcg_item_mesh(item, &mesh));
    OK(pcg_mesh_part(mesh, 0, &part));
    EXPECT(part.indices_per_primitive == 3 && part.index_count == 6 && part.normals[1] == 1);
    pcg_free(builder), pcg_free(item), pcg_free(points), pcg_free(mesh);
}

static void stop(const PcgNodeReport *node, void *cancel) {
    if (is(node->id, "ground")) OK(pcg_cancel(cancel));
}

static void a_session_recooks_what_an_edit_reaches_and_outlives_a_cancel(void) {
    PcgGraph *graph = camp();
    PcgSession *session;
    PcgCancel *cancel;
    PcgCooked *cooked[2];
    char digests[2][PCG_DIGEST_SIZE];
    OK(pcg_session_new(engine, graph, &session));
    OK(pcg_cancel_new(&cancel));
    PcgCookOptions options = {.size = sizeof options, .cancel = cancel, .on_progress = stop, .user = cancel};
    FAILS(pcg_session_cook(session, &options, cooked), "cancelled");
    EXPECT(cooked[0] == NULL);
    OK(pcg_session_cook(session, NULL, cooked));
    pcg_free(cooked[0]);
    OK(pcg_graph_set_numbers(graph, "$size", (double[]){5}, 1));
    OK(pcg_session_cook(session, NULL, cooked));
    OK(pcg_cook(engine, graph, NULL, cooked + 1));
    SIZED(PcgCookedInfo, info);
    OK(pcg_cooked_info(cooked[0], &info));
    EXPECT(info.nodes_cooked == 2 && info.nodes_cached == 3);
    for (int each = 0; each < 2; each++) OK(pcg_cooked_digest(cooked[each], digests[each], PCG_DIGEST_SIZE));
    EXPECT(strcmp(digests[0], digests[1]) == 0);
    pcg_free(graph), pcg_free(session), pcg_free(cancel), pcg_free(cooked[0]), pcg_free(cooked[1]);
}

static void a_graph_is_built_in_code_and_its_errors_and_warnings_come_whole(void) {
    PcgGraph *graph, *broken;
    PcgCooked *cooked;
    PcgWarnings *warnings;
    OK(pcg_graph_new(7, &graph));
    OK(pcg_graph_add_node(graph, "grid", "pointGrid"));
    OK(pcg_graph_add_node(graph, "lift", "setAttribute"));
    OK(pcg_graph_connect(graph, "grid", "out", "lift", "in"));
    OK(pcg_graph_add_output(graph, "points", "lift", "out"));
    OK(pcg_graph_set_text(graph, "lift.value", "@P.x / 0"));
    OK(pcg_graph_add_node(graph, "loose", "dataInput"));
    OK(pcg_graph_add_output(graph, "nothing", "loose", "out"));
    FAILS(pcg_cook(engine, graph, NULL, &cooked), "lift");
    OK(pcg_graph_set_json(graph, "lift.value", "2"));
    OK(pcg_cook(engine, graph, NULL, &cooked));
    SIZED(PcgWarning, warning);
    OK(pcg_cooked_warnings(cooked, &warnings));
    OK(pcg_warnings_get(warnings, 0, &warning));
    EXPECT(is(warning.code, "unbound-input") && is(warning.node, "loose") && warning.fix.length && !warning.level.data);

    SIZED(PcgErrorInfo, info);
    PcgError *error = pcg_graph_from_json("{\"formatVersion\": 1, \"seed\": 1,\n\"nodes\": [{\"id\": \"a\", \"type\": \"pointGird\"}]}", &broken);
    OK(pcg_error_info(error, &info));
    EXPECT(!broken && is(info.kind, "invalid") && is(info.node, "a") && is(info.suggestion, "pointGrid") && info.line == 2);
    pcg_free(graph), pcg_free(cooked), pcg_free(warnings), pcg_free(error);
}

// Polls until it settles. It gives how many cells were ready, and the matrix and id of the last tent.
static size_t settle(PcgWorld *world, float matrix[12], uint64_t *id) {
    const double players[] = {0, 0, 0, 1000, 0, 0};
    const PcgView view = {.size = sizeof view, .positions = players, .viewer_count = 2};
    SIZED(PcgUpdate, update);
    SIZED(PcgEvent, event);
    size_t ready = 0;
    while (!update.is_settled) OK(pcg_world_poll(world, &view, &update));
    for (matrix[0] = 0; OK(pcg_world_next_event(world, &event)), event.kind != PCG_EVENT_NONE; ready++) {
        EXPECT(event.kind == PCG_EVENT_READY && is(event.level, "camps") && event.coord_count == 2);
        PcgBatch *tents = tents_of(event.cooked);
        PcgAttributes *channels;
        if (!tents) continue;
        OK(pcg_batch_copy_3x4(tents, matrix, 12));
        OK(pcg_batch_channels(tents, &channels));
        OK(pcg_attributes_copy_ids(channels, id, 1));
        pcg_free(tents), pcg_free(channels);
    }
    return ready;
}

static void a_world_follows_two_viewers_and_recooks_only_what_an_edit_reaches(void) {
    PcgWorld *world;
    PcgImage *hole;
    float tent[12];
    uint64_t id;
    OK(pcg_world_load(engine, "camp.world.json", NULL, &world));
    const PcgItem *none = fires_at(NULL, 0), *fire = fires_at((float[]){1000, 0, 20}, 3);
    OK(pcg_world_set_input(world, "camps", "fires", &none, 1));
    const size_t cells = settle(world, tent, &id);
    EXPECT(cells > 4 && tent[0] == 0);
    OK(pcg_world_set_input(world, "camps", "fires", &fire, 1));
    EXPECT(settle(world, tent, &id) == 1 && tent[3] == 1000 && tent[7] == 64);
    OK(pcg_image_new(1, 1, PCG_SAMPLE_U8, (uint8_t[]){10}, 1, &hole));
    OK(pcg_world_patch_image(world, "ground.r8", 1, 1, hole));
    EXPECT(settle(world, tent, &id) == 1 && tent[7] == 10);
    OK(pcg_world_set_param_json(world, "size", "3"));
    EXPECT(settle(world, tent, &id) == cells && tent[0] == 3);
    OK(pcg_world_remove_instances(world, &id, 1));
    EXPECT(settle(world, tent, &id) == 1 && tent[0] == 0);

    SIZED(PcgEvent, event);
    PcgView view = {.size = sizeof view, .positions = (double[]){0, 0, 0}, .viewer_count = 1};
    OK(pcg_world_set_json(world, "camps", "grow.value", "\"@missing\""));
    OK(pcg_world_update(world, &view, NULL));
    OK(pcg_world_next_event(world, &event));
    EXPECT(event.kind == PCG_EVENT_FAILED && !event.cooked);
    FAILS(event.error, "missing");
    FAILS(pcg_world_set_param(world, "sise", (double[]){1}, 1), "size");
    view.viewer_count = 0;
    FAILS(pcg_world_poll(world, &view, NULL), "at least one viewer");
    pcg_free(world), pcg_free(none), pcg_free(fire), pcg_free(hole);
}

static void null_stale_and_mistyped_arguments_are_errors(void) {
    PcgGraph *graph = camp();
    PcgCooked *cooked;
    PcgEngine *other;
    PcgImage *image;
    FAILS(pcg_cook(NULL, graph, NULL, &cooked), "expected a PcgEngine, but got NULL");
    FAILS(pcg_cook((PcgEngine *)graph, graph, NULL, &cooked), "expected a PcgEngine, but got a PcgGraph");
    FAILS(pcg_cook((PcgEngine *)&cooked, graph, NULL, &cooked), "no handle at all");
    FAILS(pcg_cook(engine, graph, NULL, NULL), "the place for the result is NULL");
    FAILS(pcg_graph_set_text(graph, NULL, "a"), "address is NULL");
    FAILS(pcg_graph_set_text(graph, "tents.assetId", "\xff"), "not UTF-8");
    FAILS(pcg_graph_set_numbers(graph, "tents.assetId", (double[]){1}, 1), "assetId");
    FAILS(pcg_graph_set_numbers(graph, "$size", NULL, 1), "values is NULL");
    FAILS(pcg_graph_set_numbers(graph, "$size", (double[]){1}, (size_t)-1), "no memory could hold");
    FAILS(pcg_image_new(2, 2, PCG_SAMPLE_U8, (uint8_t[]){1, 2, 3}, 3, &image), "3");
    FAILS(pcg_image_new((size_t)-1, (size_t)-1, PCG_SAMPLE_U8, (uint8_t[]){1}, 1, &image), "");
    FAILS(pcg_engine_new(&(PcgEngineOptions){.size = 0}, &other), "sizeof(PcgEngineOptions)");
    FAILS(pcg_engine_new(&(PcgEngineOptions){.size = sizeof(PcgEngineOptions), .backend = 7}, &other), "PCG_BACKEND_");

    size_t older[8] = {sizeof(size_t)};
    OK(pcg_cook(engine, graph, NULL, &cooked));
    FAILS(pcg_cooked_info(cooked, (PcgCookedInfo *)older), "where this library's is");
    FAILS(pcg_cooked_digest(cooked, (char *)older, 8), "there are 33");
    FAILS(pcg_cooked_find(cooked, "tent", older), "tents");
    for (size_t place = 1; place < COUNT(older); place++) EXPECT(older[place] == 0);
    pcg_free(cooked), pcg_free(cooked), pcg_free(NULL), pcg_free(graph);
    FAILS(pcg_cook(engine, graph, NULL, &cooked), "freed");
}

int main(void) {
    void (*tests[])(void) = {
        a_graph_takes_geometry_and_an_image_and_gives_matrices_both_ways,
        geometry_comes_back_as_it_went_in,
        a_session_recooks_what_an_edit_reaches_and_outlives_a_cancel,
        a_graph_is_built_in_code_and_its_errors_and_warnings_come_whole,
        a_world_follows_two_viewers_and_recooks_only_what_an_edit_reaches,
        null_stale_and_mistyped_arguments_are_errors,
    };
    EXPECT(pcg_api_version() == PCG_API_VERSION && strchr(pcg_version(), '.'));
    for (size_t test = 0; test < COUNT(tests); test++) {
        OK(pcg_engine_new(NULL, &engine));
        tests[test]();
        EXPECT(pcg_live_handles() == 1);
        pcg_shutdown();
        FAILS(pcg_engine_release_memory(engine), "freed");
    }
    printf("c: %zu passed, 0 failed\n", COUNT(tests));
}
