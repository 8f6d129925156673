// pcg: cooks seeded node graphs into the same bytes on every machine.
//
// Errors.    A function that can fail returns a PcgError, or NULL on success. None lets a panic out.
// Handles.   The caller owns every handle that it is given, errors too, and ends each with pcg_free, in
//            any order. A handle that is NULL, freed or of another type gives an error.
// Views.     A pointer that the library gives is not a copy. It is read-only, and lasts until the
//            handle that was asked for it is freed.
// Arguments. Text is UTF-8 and ends in a NUL. Nothing that is passed in is kept after the call.
// Structs.   Each starts with its own size, so that later versions can add fields:
//            PcgBatchInfo info = {.size = sizeof info};
// Threads.   Any thread may call any function.

#ifndef PCG_H
#define PCG_H

// Generated. To update: PCG_UPDATE_REFERENCE=1 cargo test -p pcg-c

#include <stddef.h>
#include <stdint.h>

#define PCG_DOMAIN_POINT 0

#define PCG_DOMAIN_VERTEX 1

#define PCG_DOMAIN_PRIMITIVE 2

#define PCG_DOMAIN_DETAIL 3

// `float`.
#define PCG_TYPE_F32 0

// `int32_t`.
#define PCG_TYPE_I32 1

// `uint32_t`.
#define PCG_TYPE_U32 2

// `uint32_t`, 0 or 1.
#define PCG_TYPE_BOOL 3

#define PCG_TYPE_STRING 4

// The room that a digest takes: 32 hex digits and a NUL.
#define PCG_DIGEST_SIZE 33

// Rises whenever the library gains a function or a field. It never loses one.
#define PCG_API_VERSION 1

// The GPU where it pays. The bytes are the same on any back end.
#define PCG_BACKEND_AUTO 0

#define PCG_BACKEND_CPU 1

#define PCG_BACKEND_GPU 2

// 0 to 255 stand for 0 to 1.
#define PCG_SAMPLE_U8 0

// 0 to 65535 stand for 0 to 1.
#define PCG_SAMPLE_U16 1

// Each stands for itself, and NaN for no data.
#define PCG_SAMPLE_F32 2

#define PCG_ITEM_GEOMETRY 0

#define PCG_ITEM_INSTANCES 1

#define PCG_ITEM_NUMBER 2

#define PCG_ITEM_NUMBERS 3

#define PCG_ITEM_TEXT 4

#define PCG_ITEM_BOOL 5

// There are no more events for now.
#define PCG_EVENT_NONE 0

// A cell has been cooked, perhaps in place of what it had.
#define PCG_EVENT_READY 1

#define PCG_EVENT_EVICTED 2

// A cell failed, or a whole level if `coord_count` is 0. It is tried again after an edit.
#define PCG_EVENT_FAILED 3

// A geometry's attributes on one domain, or a batch's channels.
typedef struct PcgAttributes PcgAttributes;

// The instances of one asset.
typedef struct PcgBatch PcgBatch;

// A geometry of the host's, on its way in. Every array is copied, and a step that fails changes nothing.
typedef struct PcgBuilder PcgBuilder;

// A flag that any thread may raise, to stop the calls that were given it. It stays raised.
typedef struct PcgCancel PcgCancel;

// Outputs, each a list of items. They never change.
typedef struct PcgCooked PcgCooked;

// Threads, buffers and a memory budget. Make one and keep it. Any number of threads may cook with it.
typedef struct PcgEngine PcgEngine;

// What went wrong. A function that returns one gives NULL on success.
typedef struct PcgError PcgError;

// Files in memory, for a game whose assets are in a pack. They stand in for the disk.
typedef struct PcgFiles PcgFiles;

// A graph. Each edit is checked at once, and one that is refused changes nothing. A cook works on
// the graph as it was when that began, so another thread may go on editing.
typedef struct PcgGraph PcgGraph;

// Pixels, which never change.
typedef struct PcgImage PcgImage;

// A geometry, instances in one batch for each asset, or a value. It never changes.
typedef struct PcgItem PcgItem;

// What a renderer uploads, in one part for each draw call.
typedef struct PcgMesh PcgMesh;

// Each node's last result, so that a cook redoes only what an edit has reached.
typedef struct PcgSession PcgSession;

// Text that a call has made, such as a graph's JSON.
typedef struct PcgText PcgText;

// Results that were probably not meant. Show them.
typedef struct PcgWarnings PcgWarnings;

// The cells that are near some viewers. Calls on one world take turns.
typedef struct PcgWorld PcgWorld;

typedef struct PcgAttributesInfo {
    size_t size;
    size_t element_count;
    size_t attribute_count;
    // Whether an `assignId` node has named the elements.
    uint32_t has_ids;
} PcgAttributesInfo;

// A view of UTF-8 text, with no NUL at its end. `data` is NULL for a text that is absent.
typedef struct PcgString {
    const char *data;
    size_t length;
} PcgString;

typedef struct PcgAttributeInfo {
    size_t size;
    struct PcgString name;
    // A `PCG_TYPE_` value.
    uint32_t value_type;
    size_t tuple_size;
} PcgAttributeInfo;

// A view of one component of every element. That of element `i` is `data[i * stride]`.
typedef struct PcgPlane {
    size_t size;
    const void *data;
    size_t count;
    // 1, or 0 if one value stands for all. Equal values may come in either form.
    size_t stride;
} PcgPlane;

typedef struct PcgBatchInfo {
    size_t size;
    struct PcgString asset_id;
    size_t count;
    // 16 floats for each instance: a 4 x 4 matrix, column by column.
    const float *transforms;
    // Whether the graph made the asset's mesh.
    uint32_t has_mesh;
} PcgBatchInfo;

// A node that has finished. Its views last until the callback returns.
typedef struct PcgNodeReport {
    size_t size;
    struct PcgString id;
    struct PcgString type_name;
    double seconds;
    uint32_t is_cached;
} PcgNodeReport;

// Zero is the default for each field but `size`.
typedef struct PcgCookOptions {
    size_t size;
    // The names of the outputs to cook. By default, all.
    const char *const *outputs;
    size_t output_count;
    const struct PcgCancel *cancel;
    // Called for each node in turn, on any thread. It must not throw, jump or cook.
    void (*on_progress)(const struct PcgNodeReport *node, void *user);
    void *user;
} PcgCookOptions;

typedef struct PcgCookedInfo {
    size_t size;
    size_t output_count;
    size_t nodes_cooked;
    size_t nodes_cached;
    size_t size_in_bytes;
    // What its positions are offsets from. It is zero but for a cell in cell space.
    double origin[3];
} PcgCookedInfo;

typedef struct PcgOutputInfo {
    size_t size;
    struct PcgString name;
    size_t item_count;
    // 0 for an asset's own mesh, which is drawn through its batches.
    uint32_t is_drawn;
} PcgOutputInfo;

// Zero is the default for each field but `size`.
typedef struct PcgEngineOptions {
    size_t size;
    // By default, one for each core.
    uint32_t threads;
    // A `PCG_BACKEND_` value.
    uint32_t backend;
    // The most elements that one node may make.
    uint64_t max_elements;
    // The most bytes that the engine may hold.
    uint64_t max_memory;
} PcgEngineOptions;

// All that an error says.
typedef struct PcgErrorInfo {
    size_t size;
    // "io", "invalid", "refused", "limit", "out-of-memory", "gpu", "cancelled", "panic", "world" or
    // "shut-down". A later version may add more.
    struct PcgString kind;
    struct PcgString message;
    struct PcgString node;
    struct PcgString file;
    // From 1, or 0 if it has no place in a text.
    size_t line;
    size_t column;
    // The nearest spelling of an unknown name.
    struct PcgString suggestion;
    // All of the above as a JSON object, with the valid "choices" for an unknown name.
    struct PcgString json;
} PcgErrorInfo;

// The fields that are not of its kind are zero.
typedef struct PcgItemInfo {
    size_t size;
    // A `PCG_ITEM_` value.
    uint32_t kind;
    size_t tag_count;
    size_t point_count;
    // The point of each vertex.
    const uint32_t *vertex_points;
    size_t vertex_count;
    // The first vertex of each primitive, and how many it has.
    const uint32_t *primitive_starts;
    const uint32_t *primitive_counts;
    size_t primitive_count;
    size_t batch_count;
    // A value's numbers. A bool has one: 0 or 1.
    const double *numbers;
    size_t number_count;
    struct PcgString text;
} PcgItemInfo;

// Each array but `indices` has a tuple for every vertex, or is NULL.
typedef struct PcgMeshPart {
    size_t size;
    // 3 for triangles, which are anticlockwise from the front; 2 for segments; 1 for points.
    uint32_t indices_per_primitive;
    size_t vertex_count;
    // 3 floats each.
    const float *positions;
    const float *normals;
    // 2 floats each, with (0, 0) at the bottom left.
    const float *uvs;
    // 4 floats each: linear RGBA, to multiply by `base_color`.
    const float *colors;
    const uint32_t *indices;
    size_t index_count;
    float base_color[4];
} PcgMeshPart;

// All that a warning says.
typedef struct PcgWarning {
    size_t size;
    // As the manual lists it.
    struct PcgString code;
    struct PcgString message;
    struct PcgString fix;
    struct PcgString node;
    struct PcgString level;
    struct PcgString file;
} PcgWarning;

// Zero is the default for each field but `size` and the viewers.
typedef struct PcgView {
    size_t size;
    // x, y and z of each viewer.
    const double *positions;
    size_t viewer_count;
    // Each viewer's distance along the path, for a world with path levels. Or NULL.
    const double *arcs;
    // No further cell is started after this long.
    double budget_seconds;
    const struct PcgCancel *cancel;
} PcgView;

typedef struct PcgUpdate {
    size_t size;
    size_t cooked;
    size_t evicted;
    // Wanted cells that are missing or stale.
    size_t pending;
    // Whether there is no more to do for this view.
    uint32_t is_settled;
} PcgUpdate;

typedef struct PcgEvent {
    size_t size;
    // A `PCG_EVENT_` value.
    uint32_t kind;
    // A number for the cell, which stays until it is evicted. It is 0 for a failure.
    uint64_t cell;
    // A view that lasts as long as the world.
    struct PcgString level;
    int64_t coord[3];
    size_t coord_count;
    // What a ready cell has to draw, or NULL. Free it.
    struct PcgCooked *cooked;
    // Why it failed, or NULL. Free it.
    struct PcgError *error;
} PcgEvent;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Describes them all.
struct PcgError *pcg_attributes_info(const struct PcgAttributes *attributes,
                                     struct PcgAttributesInfo *info);

// Describes the one at an index.
struct PcgError *pcg_attributes_get(const struct PcgAttributes *attributes,
                                    size_t index,
                                    struct PcgAttributeInfo *info);

// Describes the one of this name.
struct PcgError *pcg_attributes_find(const struct PcgAttributes *attributes,
                                     const char *name,
                                     struct PcgAttributeInfo *info);

// A view of one component, such as every point's y. `value_type` must be the attribute's own.
struct PcgError *pcg_attributes_plane(const struct PcgAttributes *attributes,
                                      const char *name,
                                      uint32_t value_type,
                                      size_t component,
                                      struct PcgPlane *plane);

// Writes whole tuples, one after another. `value_count` must be the elements times the tuple size.
struct PcgError *pcg_attributes_copy(const struct PcgAttributes *attributes,
                                     const char *name,
                                     uint32_t value_type,
                                     void *values,
                                     size_t value_count);

// A view of one element's string. `component` is 0 unless it has several.
struct PcgError *pcg_attributes_text(const struct PcgAttributes *attributes,
                                     const char *name,
                                     size_t element,
                                     size_t component,
                                     struct PcgString *view);

// Writes each element's id, which a game may save.
struct PcgError *pcg_attributes_copy_ids(const struct PcgAttributes *attributes,
                                         uint64_t *ids,
                                         size_t id_count);

// Describes a batch.
struct PcgError *pcg_batch_info(const struct PcgBatch *batch, struct PcgBatchInfo *info);

// Writes 12 floats for each instance, as into a mapped buffer: a 3 x 4 matrix, row by row, with the
// translation last in each row. Godot's MultiMesh, Vulkan and Direct3D take instances so.
struct PcgError *pcg_batch_copy_3x4(const struct PcgBatch *batch,
                                    float *floats,
                                    size_t float_count);

// The attributes that the spawner passed on for each instance, such as "color", and the ids.
struct PcgError *pcg_batch_channels(const struct PcgBatch *batch, struct PcgAttributes **channels);

// The asset's mesh, or a placeholder if the graph made none.
struct PcgError *pcg_batch_mesh(const struct PcgBatch *batch, struct PcgMesh **mesh);

// Starts a geometry with its points: x, y and z of each in turn.
struct PcgError *pcg_builder_new(const float *positions,
                                 size_t float_count,
                                 struct PcgBuilder **builder);

// The same for places far from the origin, which a level in cell space keeps exact.
struct PcgError *pcg_builder_new_precise(const double *positions,
                                         size_t double_count,
                                         struct PcgBuilder **builder);

// Sets the primitives to triangles. Setting primitives drops their and the vertices' attributes.
struct PcgError *pcg_builder_triangles(struct PcgBuilder *builder,
                                       const uint32_t *indices,
                                       size_t index_count);

// Sets the primitives to polygons: all their points end to end, and how many each has.
struct PcgError *pcg_builder_polygons(struct PcgBuilder *builder,
                                      const uint32_t *indices,
                                      size_t index_count,
                                      const uint32_t *counts,
                                      size_t primitive_count);

// The same for polylines. To close one, repeat its first point.
struct PcgError *pcg_builder_polylines(struct PcgBuilder *builder,
                                       const uint32_t *indices,
                                       size_t index_count,
                                       const uint32_t *counts,
                                       size_t primitive_count);

// Sets an attribute on a `PCG_DOMAIN_`. `values` has `tuple_size` of them for each element in turn,
// as its `PCG_TYPE_` lays them out. For `PCG_TYPE_STRING` it has one `const char *` for each.
struct PcgError *pcg_builder_attribute(struct PcgBuilder *builder,
                                       uint32_t domain,
                                       const char *name,
                                       uint32_t value_type,
                                       size_t tuple_size,
                                       const void *values,
                                       size_t value_count);

// Adds the standard point attributes that are missing, as a source node has them. Spawners and
// many filters need those.
struct PcgError *pcg_builder_standard_attributes(struct PcgBuilder *builder);

// The geometry so far, as an item with these tags. The builder may go on.
struct PcgError *pcg_builder_item(const struct PcgBuilder *builder,
                                  const char *const *tags,
                                  size_t tag_count,
                                  struct PcgItem **item);

// Makes a flag that has not been raised.
struct PcgError *pcg_cancel_new(struct PcgCancel **cancel);

// Raises it. The calls soon fail with the kind "cancelled".
struct PcgError *pcg_cancel(struct PcgCancel *cancel);

// Cooks a graph, and waits for it. `options` may be NULL.
struct PcgError *pcg_cook(const struct PcgEngine *engine,
                          const struct PcgGraph *graph,
                          const struct PcgCookOptions *options,
                          struct PcgCooked **cooked);

// Starts a session that follows a graph. Go on editing that through its own handle.
struct PcgError *pcg_session_new(const struct PcgEngine *engine,
                                 const struct PcgGraph *graph,
                                 struct PcgSession **session);

// Cooks the graph as it is now, one call at a time. A cook that fails or is cancelled keeps what
// it finished. `options` may be NULL.
struct PcgError *pcg_session_cook(struct PcgSession *session,
                                  const struct PcgCookOptions *options,
                                  struct PcgCooked **cooked);

// Describes a cook.
struct PcgError *pcg_cooked_info(const struct PcgCooked *cooked, struct PcgCookedInfo *info);

// Writes the digest that `pcg hash` prints. `size` must be `PCG_DIGEST_SIZE`.
struct PcgError *pcg_cooked_digest(const struct PcgCooked *cooked, char *digest, size_t size);

// What cooked, but was probably not meant.
struct PcgError *pcg_cooked_warnings(const struct PcgCooked *cooked, struct PcgWarnings **warnings);

// Describes an output. It fails if an asset's output is not a mesh.
struct PcgError *pcg_cooked_output(const struct PcgCooked *cooked,
                                   size_t index,
                                   struct PcgOutputInfo *info);

// The index of the output of this name.
struct PcgError *pcg_cooked_find(const struct PcgCooked *cooked, const char *name, size_t *index);

// One item of an output. Nothing is copied.
struct PcgError *pcg_cooked_item(const struct PcgCooked *cooked,
                                 size_t output,
                                 size_t index,
                                 struct PcgItem **item);

// The library's release, such as "0.1.0".
const char *pcg_version(void);

// The library's `PCG_API_VERSION`. It serves any header whose own is no greater.
uint32_t pcg_api_version(void);

// Makes an engine. `options` may be NULL.
struct PcgError *pcg_engine_new(const struct PcgEngineOptions *options, struct PcgEngine **engine);

// Frees the buffers that an engine keeps for its next cook.
struct PcgError *pcg_engine_release_memory(const struct PcgEngine *engine);

// Cancels all work, waits for every thread of the library's to end, and frees every handle.
//
// Once the host's own calls have returned, the library may be unloaded, or used afresh. Do not call
// this from a callback, nor from `DllMain`, where no thread can end.
void pcg_shutdown(void);

// An error's message, with a NUL at its end, until the error is freed. It is never NULL.
const char *pcg_error_message(const struct PcgError *error);

// Describes an error.
struct PcgError *pcg_error_info(const struct PcgError *error, struct PcgErrorInfo *info);

// Makes an empty set of files.
struct PcgError *pcg_files_new(struct PcgFiles **files);

// Copies a file in, under a relative path such as "worlds/island/height.png".
struct PcgError *pcg_files_add(struct PcgFiles *files,
                               const char *path,
                               const void *bytes,
                               size_t byte_count);

// Makes an empty graph.
struct PcgError *pcg_graph_new(uint32_t seed, struct PcgGraph **graph);

// Loads a graph file and those that it names, from `files`, or from the disk if that is NULL.
struct PcgError *pcg_graph_load(const char *path,
                                const struct PcgFiles *files,
                                struct PcgGraph **graph);

// Makes a graph of the text of a graph file.
struct PcgError *pcg_graph_from_json(const char *json, struct PcgGraph **graph);

// Makes a copy, to edit apart.
struct PcgError *pcg_graph_copy(const struct PcgGraph *graph, struct PcgGraph **copy);

// The text of a graph file. What the host has bound is left out.
struct PcgError *pcg_graph_to_json(const struct PcgGraph *graph, struct PcgText **json);

// Writes a graph file, whole or not at all.
struct PcgError *pcg_graph_save(const struct PcgGraph *graph, const char *path);

// JSON with its "nodes", "outputs" and "addresses", from which a tool can make knobs.
struct PcgError *pcg_graph_describe(const struct PcgGraph *graph, struct PcgText **json);

// What is probably not meant, as far as the document alone tells.
struct PcgError *pcg_graph_warnings(const struct PcgGraph *graph, struct PcgWarnings **warnings);

// The value at an address, as JSON.
struct PcgError *pcg_graph_get_json(const struct PcgGraph *graph,
                                    const char *address,
                                    struct PcgText **json);

// Sets "seed", "$name" or "node.param" to one number, or to a vector or list of another length.
struct PcgError *pcg_graph_set_numbers(struct PcgGraph *graph,
                                       const char *address,
                                       const double *values,
                                       size_t count);

// Sets a string, a choice, or a field such as "@P.y > $cut".
struct PcgError *pcg_graph_set_text(struct PcgGraph *graph, const char *address, const char *value);

// Sets any value, as a graph file would have it: "true", "[4]" or a field's object.
struct PcgError *pcg_graph_set_json(struct PcgGraph *graph, const char *address, const char *json);

// Binds items to a `dataInput` node, from a builder or another cook. Nothing is copied.
struct PcgError *pcg_graph_set_input(struct PcgGraph *graph,
                                     const char *node,
                                     const struct PcgItem *const *inputs,
                                     size_t count);

// Supplies the pixels of every `sampleImage` node whose `path` is this text. No file is read.
struct PcgError *pcg_graph_set_image(struct PcgGraph *graph,
                                     const char *path,
                                     const struct PcgImage *image);

// Adds a node of a type, such as "pointGrid".
struct PcgError *pcg_graph_add_node(struct PcgGraph *graph, const char *id, const char *type_name);

// Adds a node that runs a primitive, such as "shape/ring".
struct PcgError *pcg_graph_add_primitive(struct PcgGraph *graph, const char *id, const char *name);

// Removes a node, with its wires and outputs.
struct PcgError *pcg_graph_remove_node(struct PcgGraph *graph, const char *id);

// Declares a graph param of 1, 3 or 4 numbers, which fields read as "$name".
struct PcgError *pcg_graph_add_param(struct PcgGraph *graph,
                                     const char *name,
                                     const double *values,
                                     size_t count);

// Wires an output pin to an input pin.
struct PcgError *pcg_graph_connect(struct PcgGraph *graph,
                                   const char *from_node,
                                   const char *from_pin,
                                   const char *to_node,
                                   const char *to_pin);

// Cuts a wire, if there is one.
struct PcgError *pcg_graph_disconnect(struct PcgGraph *graph,
                                      const char *from_node,
                                      const char *from_pin,
                                      const char *to_node,
                                      const char *to_pin);

// Declares a node's pin as an output of this name.
struct PcgError *pcg_graph_add_output(struct PcgGraph *graph,
                                      const char *name,
                                      const char *node,
                                      const char *node_pin);

// Takes an output away.
struct PcgError *pcg_graph_remove_output(struct PcgGraph *graph, const char *name);

// Frees a handle of any type, and ends the views that it gave. Other handles that were made from
// it stay whole. It does nothing for NULL, or for a handle that has been freed.
void pcg_free(const void *handle);

// How many handles have not been freed, to find leaks with.
size_t pcg_live_handles(void);

// Copies samples of a `PCG_SAMPLE_` type in. They go row by row from the top, with each pixel's
// channels together. Their number decides whether it is grey, grey and alpha, RGB or RGBA.
struct PcgError *pcg_image_new(size_t width,
                               size_t height,
                               uint32_t sample_type,
                               const void *samples,
                               size_t sample_count,
                               struct PcgImage **image);

// Describes an item.
struct PcgError *pcg_item_info(const struct PcgItem *item, struct PcgItemInfo *info);

// A view of one of its tags.
struct PcgError *pcg_item_tag(const struct PcgItem *item, size_t index, struct PcgString *tag);

// A geometry's attributes on a `PCG_DOMAIN_`.
struct PcgError *pcg_item_attributes(const struct PcgItem *item,
                                     uint32_t domain,
                                     struct PcgAttributes **attributes);

// Makes a geometry ready to draw: its polygons as triangles and its polylines as segments, or else
// its points.
struct PcgError *pcg_item_mesh(const struct PcgItem *item, struct PcgMesh **mesh);

// The instances of one asset.
struct PcgError *pcg_item_batch(const struct PcgItem *item, size_t index, struct PcgBatch **batch);

// How many parts a mesh has.
struct PcgError *pcg_mesh_part_count(const struct PcgMesh *mesh, size_t *count);

// Describes one of them.
struct PcgError *pcg_mesh_part(const struct PcgMesh *mesh, size_t index, struct PcgMeshPart *part);

// A view of a text.
struct PcgError *pcg_text_view(const struct PcgText *text, struct PcgString *view);

// How many warnings there are.
struct PcgError *pcg_warnings_count(const struct PcgWarnings *warnings, size_t *count);

// Describes one of them.
struct PcgError *pcg_warnings_get(const struct PcgWarnings *warnings,
                                  size_t index,
                                  struct PcgWarning *warning);

// Loads a world file and those that it names, from `files`, or from the disk if that is NULL.
struct PcgError *pcg_world_load(const struct PcgEngine *engine,
                                const char *path,
                                const struct PcgFiles *files,
                                struct PcgWorld **world);

// JSON with its "levels" and "params".
struct PcgError *pcg_world_describe(const struct PcgWorld *world, struct PcgText **json);

// For each frame: collects finished cells, starts wanted ones on the engine's threads, evicts, and
// returns at once. Take the events afterwards. `update` may be NULL.
struct PcgError *pcg_world_poll(struct PcgWorld *world,
                                const struct PcgView *view,
                                struct PcgUpdate *update);

// For a loading screen: the same, but it waits for the cells.
struct PcgError *pcg_world_update(struct PcgWorld *world,
                                  const struct PcgView *view,
                                  struct PcgUpdate *update);

// Takes the oldest event. Events wait, with their memory, until they are taken.
struct PcgError *pcg_world_next_event(struct PcgWorld *world, struct PcgEvent *event);

// The numbers of the cells that show each place once, where a level replaces a coarser one. The
// view lasts until this is called again.
struct PcgError *pcg_world_cells_to_draw(struct PcgWorld *world,
                                         const uint64_t **cells,
                                         size_t *count);

// All the outputs of a stored cell, with those that are only handed down. NULL if it is not stored.
struct PcgError *pcg_world_cell(const struct PcgWorld *world,
                                const char *level,
                                const int64_t *coord,
                                size_t coord_count,
                                struct PcgCooked **cooked);

// The warnings of its files and cells that have not been taken yet. Each comes once.
struct PcgError *pcg_world_take_warnings(struct PcgWorld *world, struct PcgWarnings **warnings);

// Sets one of the world's params, named without a "$", to one number or a vector.
struct PcgError *pcg_world_set_param(struct PcgWorld *world,
                                     const char *name,
                                     const double *values,
                                     size_t count);

// The same for any value, as JSON: "true" or "\"oak\"".
struct PcgError *pcg_world_set_param_json(struct PcgWorld *world,
                                          const char *name,
                                          const char *json);

// Sets an address of one level's graph, as `pcg_graph_set_json` does.
struct PcgError *pcg_world_set_json(struct PcgWorld *world,
                                    const char *level,
                                    const char *address,
                                    const char *json);

// Replaces the items of a level's `dataInput` node. If that input has a reach, only the cells whose
// parts change are cooked again.
struct PcgError *pcg_world_set_input(struct PcgWorld *world,
                                     const char *level,
                                     const char *node,
                                     const struct PcgItem *const *inputs,
                                     size_t count);

// Replaces an image. `path` is relative to the world file, or as a `sampleImage` node has it.
struct PcgError *pcg_world_set_image(struct PcgWorld *world,
                                     const char *path,
                                     const struct PcgImage *image);

// Replaces a rectangle of an image, from a column and a row on. Only cells that read it are cooked again.
struct PcgError *pcg_world_patch_image(struct PcgWorld *world,
                                       const char *path,
                                       size_t column,
                                       size_t row,
                                       const struct PcgImage *patch);

// Takes instances out by their ids, for good. Their cells are ready again, with no cook.
struct PcgError *pcg_world_remove_instances(struct PcgWorld *world,
                                            const uint64_t *ids,
                                            size_t id_count);

// Limits the bytes that its cells hold, by leaving out the farthest. 0 lifts the limit.
struct PcgError *pcg_world_set_budget(struct PcgWorld *world, size_t bytes);

// Loads cells from a bake in the native format, and cooks those that it lacks or has out of date.
struct PcgError *pcg_world_stream_from(struct PcgWorld *world, const char *folder);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PCG_H */
