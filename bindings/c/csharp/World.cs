// Streaming a world.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using static Pcg.Native;

namespace Pcg
{
    public enum EventKind : uint { Ready = 1, Evicted, Failed }

    public sealed class WorldEvent
    {
        public EventKind Kind;
        /// <summary>A number for the cell, which stays until it is evicted.</summary>
        public ulong Cell;
        public string Level;
        /// <summary>It is empty if a whole level failed.</summary>
        public long[] Coord;
        /// <summary>What a ready cell has to draw. Dispose of it.</summary>
        public Cooked Cooked;
        public PcgException Error;
    }

    /// <summary>The cells that are near some viewers. After an edit, those that it reaches are cooked again.</summary>
    public sealed class World : Owner
    {
        public int Pending { get; private set; }
        public bool IsSettled { get; private set; }

        public World(Engine engine, string path, Files files = null) { Check(pcg_world_load(engine.handle, Utf8(path), Optional(files), out handle)); }

        /// <summary>For each frame; it returns at once. Give x, y and z of each viewer, and for path levels an arc for each.</summary>
        public List<WorldEvent> Poll(double[] positions, double[] arcs = null) => Advance(false, positions, arcs, CancellationToken.None);

        /// <summary>For a loading screen: the same, but it waits for the cells.</summary>
        public List<WorldEvent> Update(double[] positions, double[] arcs = null, CancellationToken token = default(CancellationToken)) => Advance(true, positions, arcs, token);

        /// <summary>The cells that show each place once, where a level replaces a coarser one.</summary>
        public HashSet<ulong> CellsToDraw()
        {
            IntPtr cells, count;
            Check(pcg_world_cells_to_draw(handle, out cells, out count));
            var numbers = Copy<long>(cells, (long)count, Marshal.Copy);
            GC.KeepAlive(this);
            return new HashSet<ulong>(numbers.Select(it => unchecked((ulong)it)));
        }

        /// <summary>All the outputs of a stored cell, or null.</summary>
        public Cooked Cell(string level, params long[] coord)
        {
            var cooked = new Cooked();
            Check(pcg_world_cell(handle, Utf8(level), coord, Count(coord), out cooked.handle));
            return cooked.handle.IsInvalid ? null : cooked;
        }

        public string Describe() { Handle it; Check(pcg_world_describe(handle, out it)); return TakeText(it); }
        public Warning[] TakeWarnings() { Handle it; Check(pcg_world_take_warnings(handle, out it)); return Warning.Take(it); }

        public void SetParam(string name, params double[] values) => Check(pcg_world_set_param(handle, Utf8(name), values, Count(values)));
        public void SetParamJson(string name, string json) => Check(pcg_world_set_param_json(handle, Utf8(name), Utf8(json)));
        public void SetJson(string level, string address, string json) => Check(pcg_world_set_json(handle, Utf8(level), Utf8(address), Utf8(json)));
        public void SetInput(string level, string node, params Item[] items) => WithHandles(items, (all, count) => pcg_world_set_input(handle, Utf8(level), Utf8(node), all, count));
        public void SetImage(string path, Image image) => Check(pcg_world_set_image(handle, Utf8(path), image.handle));
        public void PatchImage(string path, int column, int row, Image patch) => Check(pcg_world_patch_image(handle, Utf8(path), (IntPtr)column, (IntPtr)row, patch.handle));
        public void RemoveInstances(params ulong[] ids) => Check(pcg_world_remove_instances(handle, ids, Count(ids)));
        public void SetBudget(long bytes) => Check(pcg_world_set_budget(handle, (IntPtr)bytes));
        public void StreamFrom(string folder) => Check(pcg_world_stream_from(handle, Utf8(folder)));

        List<WorldEvent> Advance(bool waits, double[] positions, double[] arcs, CancellationToken token)
        {
            var viewers = positions.Length / 3;
            if (positions.Length != 3 * viewers || (arcs != null && arcs.Length != viewers))
                throw new ArgumentException("Each viewer has three numbers in positions, and one in any arcs.");
            var update = new UpdateInfo { size = SizeOf<UpdateInfo>() };
            using (var scope = new Scope())
            {
                var view = new View
                {
                    size = SizeOf<View>(), positions = scope.Pin(positions), viewerCount = (IntPtr)viewers, arcs = scope.Pin(arcs), cancel = scope.Cancel(token),
                };
                Check(waits ? pcg_world_update(handle, ref view, ref update) : pcg_world_poll(handle, ref view, ref update));
            }
            Pending = (int)update.pending;
            IsSettled = update.isSettled != 0;
            return TakeEvents();
        }

        List<WorldEvent> TakeEvents()
        {
            for (var events = new List<WorldEvent>(); ;)
            {
                var it = new EventInfo { size = SizeOf<EventInfo>() };
                Check(pcg_world_next_event(handle, ref it));
                if (it.kind == 0) return events;
                events.Add(new WorldEvent
                {
                    Kind = (EventKind)it.kind,
                    Cell = it.cell,
                    Level = it.level.ToString(),
                    Coord = new[] { it.x, it.y, it.z }.Take((int)it.coordCount).ToArray(),
                    Cooked = it.cooked == IntPtr.Zero ? null : new Cooked { handle = new Handle(it.cooked) },
                    Error = it.error == IntPtr.Zero ? null : PcgException.Take(it.error),
                });
            }
        }
    }
}
