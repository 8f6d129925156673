// Two players walk through a world, as a game's frame loop would stream it.
// Usage: stream WORLD.json

#include <pcg.h>

#include <chrono>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <vector>

namespace {

struct Free {
    void operator()(const void *handle) const { pcg_free(handle); }
};
template <class T> using Owned = std::unique_ptr<T, Free>;

void check(PcgError *error) {
    if (Owned<PcgError> owned{error}) throw std::runtime_error(pcg_error_message(error));
}

// Calls a function whose last argument takes a new handle.
template <class T, class Function, class... Arguments> Owned<T> make(Function function, Arguments... arguments) {
    T *handle = nullptr;
    check(function(arguments..., &handle));
    return Owned<T>(handle);
}

// Calls a function whose last argument is a struct to fill in.
template <class T, class Function, class... Arguments> T ask(Function function, Arguments... arguments) {
    T answer{};
    answer.size = sizeof answer;
    check(function(arguments..., &answer));
    return answer;
}

std::string_view text(PcgString view) { return {view.data, view.length}; }

// What a renderer would keep for a cell.
struct Buffers {
    std::map<std::string, std::vector<float>> instances;
    size_t triangles = 0;

    void add(const PcgItem *item) {
        const auto info = ask<PcgItemInfo>(pcg_item_info, item);
        for (size_t index = 0; index < info.batch_count; index++) {
            const auto batch = make<PcgBatch>(pcg_item_batch, item, index);
            const auto about = ask<PcgBatchInfo>(pcg_batch_info, batch.get());
            auto &floats = instances[std::string(text(about.asset_id))];
            const size_t start = floats.size();
            floats.resize(start + 12 * about.count);
            check(pcg_batch_copy_3x4(batch.get(), floats.data() + start, 12 * about.count));
        }
        if (info.primitive_count == 0) return;
        const auto mesh = make<PcgMesh>(pcg_item_mesh, item);
        size_t parts = 0;
        check(pcg_mesh_part_count(mesh.get(), &parts));
        for (size_t index = 0; index < parts; index++) {
            const auto part = ask<PcgMeshPart>(pcg_mesh_part, mesh.get(), index);
            if (part.indices_per_primitive == 3) triangles += part.index_count / 3;
        }
    }
};

Buffers upload(const PcgCooked *cooked) {
    Buffers buffers;
    const size_t outputs = ask<PcgCookedInfo>(pcg_cooked_info, cooked).output_count;
    for (size_t output = 0; output < outputs; output++) {
        const auto info = ask<PcgOutputInfo>(pcg_cooked_output, cooked, output);
        for (size_t index = 0; info.is_drawn && index < info.item_count; index++) {
            buffers.add(make<PcgItem>(pcg_cooked_item, cooked, output, index).get());
        }
    }
    return buffers;
}

void take_events(PcgWorld *world, std::map<uint64_t, Buffers> &cells) {
    for (;;) {
        const auto event = ask<PcgEvent>(pcg_world_next_event, world);
        const Owned<PcgCooked> cooked(event.cooked);
        if (event.kind == PCG_EVENT_NONE) return;
        if (event.kind == PCG_EVENT_READY) cells[event.cell] = upload(cooked.get());
        if (event.kind == PCG_EVENT_EVICTED) cells.erase(event.cell);
        check(event.error);
    }
}

void show_warnings(PcgWorld *world) {
    const auto warnings = make<PcgWarnings>(pcg_world_take_warnings, world);
    size_t count = 0;
    check(pcg_warnings_count(warnings.get(), &count));
    for (size_t index = 0; index < count; index++) {
        const auto warning = ask<PcgWarning>(pcg_warnings_get, warnings.get(), index);
        std::cerr << "warning: " << text(warning.message) << "; " << text(warning.fix) << '\n';
    }
}

void play(const char *path) {
    const auto engine = make<PcgEngine>(pcg_engine_new, nullptr);
    const auto world = make<PcgWorld>(pcg_world_load, engine.get(), path, nullptr);
    std::map<uint64_t, Buffers> cells;
    constexpr int walk = 30;
    for (int frame = 0, settled = 0; frame <= walk || !settled; frame++) {
        const double step = 4.0 * (frame < walk ? frame : walk);
        const double players[] = {step, 0, 0, /* and */ 0, 0, -step};
        PcgView view{};
        view.size = sizeof view;
        view.positions = players;
        view.viewer_count = 2;
        settled = ask<PcgUpdate>(pcg_world_poll, world.get(), &view).is_settled;
        take_events(world.get(), cells);
        show_warnings(world.get());
        std::this_thread::sleep_for(std::chrono::milliseconds(16));
    }

    const uint64_t *drawn = nullptr;
    size_t count = 0, triangles = 0, instances = 0;
    check(pcg_world_cells_to_draw(world.get(), &drawn, &count));
    for (size_t index = 0; index < count; index++) {
        const Buffers &buffers = cells.at(drawn[index]);
        triangles += buffers.triangles;
        for (const auto &asset : buffers.instances) instances += asset.second.size() / 12;
    }
    std::cout << count << " cells, " << triangles << " triangles, " << instances << " instances\n";
}

} // namespace

int main(int count, char **arguments) {
    int code = 0;
    try {
        if (count != 2) throw std::runtime_error("usage: stream WORLD.json");
        play(arguments[1]);
    } catch (const std::exception &error) {
        std::cerr << "error: " << error.what() << '\n';
        code = 1;
    }
    pcg_shutdown();
    return code;
}
