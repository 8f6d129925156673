// pcg for C#. It needs .NET Standard 2.0, and uses no unsafe code, callbacks or reflection, so it suits
// Unity and Godot as it is. Dispose of what holds memory, such as a Cooked, or else the collector will.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using static Pcg.Native;

namespace Pcg
{
    public static class Library
    {
        public static string Version => Marshal.PtrToStringAnsi(pcg_version());

        /// <summary>How many objects have not been freed, to find leaks with.</summary>
        public static long LiveHandles => (long)pcg_live_handles();

        /// <summary>Stops every thread and frees everything. Call it before Unity reloads its assemblies.</summary>
        public static void Shutdown() => pcg_shutdown();
    }

    public sealed class PcgException : Exception
    {
        /// <summary>Such as "invalid", "limit" or "cancelled". Json has all that the error says.</summary>
        public readonly string Kind, Node, File, Suggestion, Json;
        public readonly int Line, Column;

        PcgException(ErrorInfo info) : base(info.message.ToString())
        {
            Kind = info.kind.ToString();
            Node = info.node.ToString();
            File = info.file.ToString();
            Suggestion = info.suggestion.ToString();
            Json = info.json.ToString();
            Line = (int)info.line;
            Column = (int)info.column;
        }

        internal static PcgException Take(IntPtr given)
        {
            var info = new ErrorInfo { size = SizeOf<ErrorInfo>() };
            using (var error = new Handle(given))
            {
                pcg_free(pcg_error_info(error, ref info));
                return new PcgException(info);
            }
        }
    }

    /// <summary>A result that was probably not meant. Show it.</summary>
    public sealed class Warning
    {
        public string Code, Message, Fix, Node, Level, File;

        public override string ToString() => $"{Message}; {Fix} [{Code}]";

        internal static Warning[] Take(Handle list)
        {
            IntPtr count;
            using (list)
            {
                Check(pcg_warnings_count(list, out count));
                return Enumerable.Range(0, (int)count).Select(index =>
                {
                    var it = new WarningInfo { size = SizeOf<WarningInfo>() };
                    Check(pcg_warnings_get(list, (IntPtr)index, ref it));
                    return new Warning
                    {
                        Code = it.code.ToString(), Message = it.message.ToString(), Fix = it.fix.ToString(),
                        Node = it.node.ToString(), Level = it.level.ToString(), File = it.file.ToString(),
                    };
                }).ToArray();
            }
        }
    }

    /// <summary>Owns one handle. Objects may be disposed of in any order.</summary>
    public abstract class Owner : IDisposable
    {
        internal Handle handle;

        public void Dispose() => handle.Dispose();

        internal static Handle Optional(Owner owner) => owner?.handle ?? Handle.None;

        internal static void WithHandles(Item[] items, Func<IntPtr[], IntPtr, IntPtr> call)
        {
            Check(call(items.Select(it => it.handle.DangerousGetHandle()).ToArray(), Count(items)));
            GC.KeepAlive(items);
        }
    }

    /// <summary>What one call holds still: pinned arrays, and a flag that follows a token.</summary>
    internal sealed class Scope : IDisposable
    {
        readonly Stack<Action> undo = new Stack<Action>();

        public IntPtr Pin(Array values)
        {
            if (values == null) return IntPtr.Zero;
            var pin = GCHandle.Alloc(values, GCHandleType.Pinned);
            undo.Push(() => pin.Free());
            return pin.AddrOfPinnedObject();
        }

        public IntPtr[] Texts(string[] texts) => texts.Select(it => Pin(Utf8(it))).ToArray();

        public IntPtr Cancel(CancellationToken token)
        {
            if (!token.CanBeCanceled) return IntPtr.Zero;
            Handle flag;
            Check(pcg_cancel_new(out flag));
            undo.Push(flag.Dispose);
            var registration = token.Register(() => pcg_free(pcg_cancel(flag)));
            undo.Push(() => registration.Dispose());
            return flag.DangerousGetHandle();
        }

        public CookOptions Options(string[] outputs, CancellationToken token) => new CookOptions
        {
            size = SizeOf<CookOptions>(),
            outputs = outputs == null ? IntPtr.Zero : Pin(Texts(outputs)),
            outputCount = Count(outputs),
            cancel = Cancel(token),
        };

        public void Dispose()
        {
            while (undo.Count > 0) undo.Pop()();
        }
    }

    public enum Backend : uint { Auto, Cpu, Gpu }
    public enum Domain : uint { Point, Vertex, Primitive, Detail }
    public enum AttributeType : uint { F32, I32, U32, Bool, String }
    public enum ItemKind : uint { Geometry, Instances, Number, Numbers, Text, Bool }

    /// <summary>Threads, buffers and a memory budget. Make one and keep it. 0 is each default.</summary>
    public sealed class Engine : Owner
    {
        public Engine(uint threads = 0, Backend backend = Backend.Auto, ulong maxElements = 0, ulong maxMemory = 0)
        {
            var options = new EngineOptions
            {
                size = SizeOf<EngineOptions>(), threads = threads, backend = (uint)backend, maxElements = maxElements, maxMemory = maxMemory,
            };
            Check(pcg_engine_new(ref options, out handle));
        }

        /// <summary>Cooks some outputs, or all, and waits. To keep a frame, call it inside Task.Run.</summary>
        public Cooked Cook(Graph graph, string[] outputs = null, CancellationToken token = default(CancellationToken))
        {
            var cooked = new Cooked();
            using (var scope = new Scope())
            {
                var options = scope.Options(outputs, token);
                Check(pcg_cook(handle, graph.handle, ref options, out cooked.handle));
            }
            return cooked;
        }

        public void ReleaseMemory() => Check(pcg_engine_release_memory(handle));
    }

    /// <summary>Each node's last result, so that a cook redoes only what an edit to its graph has reached.</summary>
    public sealed class Session : Owner
    {
        public Session(Engine engine, Graph graph) { Check(pcg_session_new(engine.handle, graph.handle, out handle)); }

        public Cooked Cook(string[] outputs = null, CancellationToken token = default(CancellationToken))
        {
            var cooked = new Cooked();
            using (var scope = new Scope())
            {
                var options = scope.Options(outputs, token);
                Check(pcg_session_cook(handle, ref options, out cooked.handle));
            }
            return cooked;
        }
    }

    /// <summary>Files in memory, such as a TextAsset's bytes or those of Godot's FileAccess.</summary>
    public sealed class Files : Owner
    {
        public Files() { Check(pcg_files_new(out handle)); }

        public void Add(string path, byte[] bytes)
        {
            using (var scope = new Scope()) Check(pcg_files_add(handle, Utf8(path), scope.Pin(bytes), Count(bytes)));
        }
    }

    /// <summary>Samples row by row from the top, with 1 to 4 channels.</summary>
    public sealed class Image : Owner
    {
        public Image(int width, int height, byte[] samples) : this(width, height, 0, samples) { }
        public Image(int width, int height, ushort[] samples) : this(width, height, 1, samples) { }
        public Image(int width, int height, float[] samples) : this(width, height, 2, samples) { }

        Image(int width, int height, uint type, Array samples)
        {
            using (var scope = new Scope())
                Check(pcg_image_new((IntPtr)width, (IntPtr)height, type, scope.Pin(samples), Count(samples), out handle));
        }
    }

    /// <summary>A geometry of the host's, on its way in. Set primitives before their attributes.</summary>
    public sealed class Builder : Owner
    {
        /// <summary>x, y and z of each point.</summary>
        public Builder(float[] positions) { Check(pcg_builder_new(positions, Count(positions), out handle)); }
        public Builder(double[] positions) { Check(pcg_builder_new_precise(positions, Count(positions), out handle)); }

        public Builder Triangles(int[] indices) => Step(pcg_builder_triangles(handle, indices, Count(indices)));
        public Builder Polygons(int[] indices, int[] counts) => Step(pcg_builder_polygons(handle, indices, Count(indices), counts, Count(counts)));
        public Builder Polylines(int[] indices, int[] counts) => Step(pcg_builder_polylines(handle, indices, Count(indices), counts, Count(counts)));

        /// <summary>Adds the point attributes that a source node has. Spawners need those.</summary>
        public Builder StandardAttributes() => Step(pcg_builder_standard_attributes(handle));

        public Builder Attribute(string name, float[] values, int tupleSize = 1, Domain domain = Domain.Point) => Set(name, AttributeType.F32, values, tupleSize, domain);
        public Builder Attribute(string name, int[] values, int tupleSize = 1, Domain domain = Domain.Point) => Set(name, AttributeType.I32, values, tupleSize, domain);
        public Builder Attribute(string name, uint[] values, int tupleSize = 1, Domain domain = Domain.Point) => Set(name, AttributeType.U32, values, tupleSize, domain);
        public Builder Attribute(string name, bool[] values, Domain domain = Domain.Point) => Set(name, AttributeType.Bool, Array.ConvertAll(values, it => it ? 1 : 0), 1, domain);

        public Builder Attribute(string name, string[] values, Domain domain = Domain.Point)
        {
            using (var scope = new Scope()) return Set(name, AttributeType.String, scope.Texts(values), 1, domain);
        }

        public Item Build(params string[] tags)
        {
            Handle item;
            using (var scope = new Scope()) Check(pcg_builder_item(handle, scope.Texts(tags), Count(tags), out item));
            return new Item(item);
        }

        Builder Set(string name, AttributeType type, Array values, int tupleSize, Domain domain)
        {
            using (var scope = new Scope())
                return Step(pcg_builder_attribute(handle, (uint)domain, Utf8(name), (uint)type, (IntPtr)tupleSize, scope.Pin(values), Count(values)));
        }

        Builder Step(IntPtr error)
        {
            Check(error);
            return this;
        }
    }

    /// <summary>A graph. Each edit is checked at once, and one that is refused changes nothing.</summary>
    public sealed class Graph : Owner
    {
        Graph() { }

        public Graph(uint seed) { Check(pcg_graph_new(seed, out handle)); }

        /// <summary>Loads a graph file and those that it names, from the disk or from files.</summary>
        public static Graph Load(string path, Files files = null)
        {
            var graph = new Graph();
            Check(pcg_graph_load(Utf8(path), Optional(files), out graph.handle));
            return graph;
        }

        public static Graph FromJson(string json)
        {
            var graph = new Graph();
            Check(pcg_graph_from_json(Utf8(json), out graph.handle));
            return graph;
        }

        public string ToJson() { Handle it; Check(pcg_graph_to_json(handle, out it)); return TakeText(it); }
        /// <summary>JSON with its nodes, outputs and addresses, from which an inspector can make knobs.</summary>
        public string Describe() { Handle it; Check(pcg_graph_describe(handle, out it)); return TakeText(it); }
        public string GetJson(string address) { Handle it; Check(pcg_graph_get_json(handle, Utf8(address), out it)); return TakeText(it); }
        public Warning[] Warnings() { Handle it; Check(pcg_graph_warnings(handle, out it)); return Warning.Take(it); }

        /// <summary>Sets "seed", "$name" or "node.param". A string may be a field's text.</summary>
        public void Set(string address, params double[] values) => Check(pcg_graph_set_numbers(handle, Utf8(address), values, Count(values)));
        public void Set(string address, string value) => Check(pcg_graph_set_text(handle, Utf8(address), Utf8(value)));
        public void Set(string address, bool value) => SetJson(address, value ? "true" : "false");
        public void SetJson(string address, string json) => Check(pcg_graph_set_json(handle, Utf8(address), Utf8(json)));
        public void SetInput(string node, params Item[] items) => WithHandles(items, (all, count) => pcg_graph_set_input(handle, Utf8(node), all, count));
        public void SetImage(string path, Image image) => Check(pcg_graph_set_image(handle, Utf8(path), image.handle));

        public void AddNode(string id, string type) => Check(pcg_graph_add_node(handle, Utf8(id), Utf8(type)));
        public void AddPrimitive(string id, string name) => Check(pcg_graph_add_primitive(handle, Utf8(id), Utf8(name)));
        public void RemoveNode(string id) => Check(pcg_graph_remove_node(handle, Utf8(id)));
        public void AddParam(string name, params double[] values) => Check(pcg_graph_add_param(handle, Utf8(name), values, Count(values)));
        public void Connect(string from, string output, string to, string input) => Check(pcg_graph_connect(handle, Utf8(from), Utf8(output), Utf8(to), Utf8(input)));
        public void Disconnect(string from, string output, string to, string input) => Check(pcg_graph_disconnect(handle, Utf8(from), Utf8(output), Utf8(to), Utf8(input)));
        public void AddOutput(string name, string node, string pin) => Check(pcg_graph_add_output(handle, Utf8(name), Utf8(node), Utf8(pin)));
        public void RemoveOutput(string name) => Check(pcg_graph_remove_output(handle, Utf8(name)));
    }
}
