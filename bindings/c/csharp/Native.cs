// pcg.h, for C#. Use the classes in the files beside it.

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Pcg
{
    /// <summary>Frees its handle when it is disposed of or collected.</summary>
    internal sealed class Handle : SafeHandle
    {
        public static readonly Handle None = new Handle();

        public Handle() : base(IntPtr.Zero, true) { }

        public Handle(IntPtr given) : this() { SetHandle(given); }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.pcg_free(handle);
            return true;
        }
    }

#pragma warning disable 649, 169, 414 // The library fills these in, or reads them.
    internal struct Text
    {
        IntPtr data, length;

        public override string ToString() => data == IntPtr.Zero ? null : Encoding.UTF8.GetString(Native.Copy<byte>(data, (long)length, Marshal.Copy));
    }

    internal struct EngineOptions { public IntPtr size; public uint threads, backend; public ulong maxElements, maxMemory; }
    internal struct CookOptions { public IntPtr size, outputs, outputCount, cancel, onProgress, user; }
    internal struct ErrorInfo { public IntPtr size; public Text kind, message, node, file; public IntPtr line, column; public Text suggestion, json; }
    internal struct WarningInfo { public IntPtr size; public Text code, message, fix, node, level, file; }
    internal struct CookedInfo { public IntPtr size, outputCount, nodesCooked, nodesCached, sizeInBytes; public double x, y, z; }
    internal struct OutputInfo { public IntPtr size; public Text name; public IntPtr itemCount; public uint isDrawn; }
    internal struct ItemInfo
    {
        public IntPtr size;
        public uint kind;
        public IntPtr tagCount, pointCount, vertexPoints, vertexCount, primitiveStarts, primitiveCounts, primitiveCount, batchCount, numbers, numberCount;
        public Text text;
    }
    internal struct BatchInfo { public IntPtr size; public Text assetId; public IntPtr count, transforms; public uint hasMesh; }
    internal struct AttributesInfo { public IntPtr size, elementCount, attributeCount; public uint hasIds; }
    internal struct AttributeInfo { public IntPtr size; public Text name; public uint valueType; public IntPtr tupleSize; }
    internal struct PartInfo
    {
        public IntPtr size;
        public uint indicesPerPrimitive;
        public IntPtr vertexCount, positions, normals, uvs, colors, indices, indexCount;
        public float r, g, b, a;
    }
    internal struct View { public IntPtr size, positions, viewerCount, arcs; public double budgetSeconds; public IntPtr cancel; }
    internal struct UpdateInfo { public IntPtr size, cooked, evicted, pending; public uint isSettled; }
    internal struct EventInfo { public IntPtr size; public uint kind; public ulong cell; public Text level; public long x, y, z; public IntPtr coordCount, cooked, error; }
#pragma warning restore 649, 169, 414

    /// <summary>A size_t is an IntPtr here, and so is the error that most of these return.</summary>
    internal static class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "pcg_c";
#endif

        public static IntPtr SizeOf<T>() => (IntPtr)Marshal.SizeOf<T>();

        public static IntPtr Count(Array values) => (IntPtr)(values?.Length ?? 0);

        public static byte[] Utf8(string text)
        {
            if (text?.IndexOf('\0') >= 0) throw new ArgumentException("The text has a NUL in it.");
            return text == null ? null : Encoding.UTF8.GetBytes(text + "\0");
        }

        public static void Check(IntPtr error)
        {
            if (error != IntPtr.Zero) throw PcgException.Take(error);
        }

        public static T[] Copy<T>(IntPtr view, long count, Action<IntPtr, T[], int, int> copy)
        {
            var values = new T[view == IntPtr.Zero ? 0 : count];
            if (values.Length > 0) copy(view, values, 0, values.Length);
            return values;
        }

        public static string TakeText(Handle text)
        {
            Text view;
            using (text)
            {
                Check(pcg_text_view(text, out view));
                return view.ToString();
            }
        }

        [DllImport(Library)] public static extern IntPtr pcg_attributes_info(Handle attributes, ref AttributesInfo info);
        [DllImport(Library)] public static extern IntPtr pcg_attributes_get(Handle attributes, IntPtr index, ref AttributeInfo info);
        [DllImport(Library)] public static extern IntPtr pcg_attributes_find(Handle attributes, byte[] name, ref AttributeInfo info);
        [DllImport(Library)] public static extern IntPtr pcg_attributes_copy(Handle attributes, byte[] name, uint valueType, IntPtr values, IntPtr valueCount);
        [DllImport(Library)] public static extern IntPtr pcg_attributes_text(Handle attributes, byte[] name, IntPtr element, IntPtr component, out Text view);
        [DllImport(Library)] public static extern IntPtr pcg_attributes_copy_ids(Handle attributes, [Out] ulong[] ids, IntPtr idCount);
        [DllImport(Library)] public static extern IntPtr pcg_batch_info(Handle batch, ref BatchInfo info);
        [DllImport(Library)] public static extern IntPtr pcg_batch_copy_3x4(Handle batch, [Out] float[] floats, IntPtr floatCount);
        [DllImport(Library)] public static extern IntPtr pcg_batch_channels(Handle batch, out Handle channels);
        [DllImport(Library)] public static extern IntPtr pcg_batch_mesh(Handle batch, out Handle mesh);
        [DllImport(Library)] public static extern IntPtr pcg_builder_new(float[] positions, IntPtr floatCount, out Handle builder);
        [DllImport(Library)] public static extern IntPtr pcg_builder_new_precise(double[] positions, IntPtr doubleCount, out Handle builder);
        [DllImport(Library)] public static extern IntPtr pcg_builder_triangles(Handle builder, int[] indices, IntPtr indexCount);
        [DllImport(Library)] public static extern IntPtr pcg_builder_polygons(Handle builder, int[] indices, IntPtr indexCount, int[] counts, IntPtr primitiveCount);
        [DllImport(Library)] public static extern IntPtr pcg_builder_polylines(Handle builder, int[] indices, IntPtr indexCount, int[] counts, IntPtr primitiveCount);
        [DllImport(Library)] public static extern IntPtr pcg_builder_attribute(Handle builder, uint domain, byte[] name, uint valueType, IntPtr tupleSize, IntPtr values, IntPtr valueCount);
        [DllImport(Library)] public static extern IntPtr pcg_builder_standard_attributes(Handle builder);
        [DllImport(Library)] public static extern IntPtr pcg_builder_item(Handle builder, IntPtr[] tags, IntPtr tagCount, out Handle item);
        [DllImport(Library)] public static extern IntPtr pcg_cancel_new(out Handle cancel);
        [DllImport(Library)] public static extern IntPtr pcg_cancel(Handle cancel);
        [DllImport(Library)] public static extern IntPtr pcg_cook(Handle engine, Handle graph, ref CookOptions options, out Handle cooked);
        [DllImport(Library)] public static extern IntPtr pcg_session_new(Handle engine, Handle graph, out Handle session);
        [DllImport(Library)] public static extern IntPtr pcg_session_cook(Handle session, ref CookOptions options, out Handle cooked);
        [DllImport(Library)] public static extern IntPtr pcg_cooked_info(Handle cooked, ref CookedInfo info);
        [DllImport(Library)] public static extern IntPtr pcg_cooked_digest(Handle cooked, [Out] byte[] digest, IntPtr size);
        [DllImport(Library)] public static extern IntPtr pcg_cooked_warnings(Handle cooked, out Handle warnings);
        [DllImport(Library)] public static extern IntPtr pcg_cooked_output(Handle cooked, IntPtr index, ref OutputInfo info);
        [DllImport(Library)] public static extern IntPtr pcg_cooked_find(Handle cooked, byte[] name, out IntPtr index);
        [DllImport(Library)] public static extern IntPtr pcg_cooked_item(Handle cooked, IntPtr output, IntPtr index, out Handle item);
        [DllImport(Library)] public static extern IntPtr pcg_version();
        [DllImport(Library)] public static extern IntPtr pcg_engine_new(ref EngineOptions options, out Handle engine);
        [DllImport(Library)] public static extern IntPtr pcg_engine_release_memory(Handle engine);
        [DllImport(Library)] public static extern void pcg_shutdown();
        [DllImport(Library)] public static extern IntPtr pcg_error_info(Handle error, ref ErrorInfo info);
        [DllImport(Library)] public static extern IntPtr pcg_files_new(out Handle files);
        [DllImport(Library)] public static extern IntPtr pcg_files_add(Handle files, byte[] path, IntPtr bytes, IntPtr byteCount);
        [DllImport(Library)] public static extern IntPtr pcg_graph_new(uint seed, out Handle graph);
        [DllImport(Library)] public static extern IntPtr pcg_graph_load(byte[] path, Handle files, out Handle graph);
        [DllImport(Library)] public static extern IntPtr pcg_graph_from_json(byte[] json, out Handle graph);
        [DllImport(Library)] public static extern IntPtr pcg_graph_to_json(Handle graph, out Handle json);
        [DllImport(Library)] public static extern IntPtr pcg_graph_describe(Handle graph, out Handle json);
        [DllImport(Library)] public static extern IntPtr pcg_graph_warnings(Handle graph, out Handle warnings);
        [DllImport(Library)] public static extern IntPtr pcg_graph_get_json(Handle graph, byte[] address, out Handle json);
        [DllImport(Library)] public static extern IntPtr pcg_graph_set_numbers(Handle graph, byte[] address, double[] values, IntPtr count);
        [DllImport(Library)] public static extern IntPtr pcg_graph_set_text(Handle graph, byte[] address, byte[] value);
        [DllImport(Library)] public static extern IntPtr pcg_graph_set_json(Handle graph, byte[] address, byte[] json);
        [DllImport(Library)] public static extern IntPtr pcg_graph_set_input(Handle graph, byte[] node, IntPtr[] inputs, IntPtr count);
        [DllImport(Library)] public static extern IntPtr pcg_graph_set_image(Handle graph, byte[] path, Handle image);
        [DllImport(Library)] public static extern IntPtr pcg_graph_add_node(Handle graph, byte[] id, byte[] typeName);
        [DllImport(Library)] public static extern IntPtr pcg_graph_add_primitive(Handle graph, byte[] id, byte[] name);
        [DllImport(Library)] public static extern IntPtr pcg_graph_remove_node(Handle graph, byte[] id);
        [DllImport(Library)] public static extern IntPtr pcg_graph_add_param(Handle graph, byte[] name, double[] values, IntPtr count);
        [DllImport(Library)] public static extern IntPtr pcg_graph_connect(Handle graph, byte[] fromNode, byte[] fromPin, byte[] toNode, byte[] toPin);
        [DllImport(Library)] public static extern IntPtr pcg_graph_disconnect(Handle graph, byte[] fromNode, byte[] fromPin, byte[] toNode, byte[] toPin);
        [DllImport(Library)] public static extern IntPtr pcg_graph_add_output(Handle graph, byte[] name, byte[] node, byte[] nodePin);
        [DllImport(Library)] public static extern IntPtr pcg_graph_remove_output(Handle graph, byte[] name);
        [DllImport(Library)] public static extern void pcg_free(IntPtr handle);
        [DllImport(Library)] public static extern IntPtr pcg_live_handles();
        [DllImport(Library)] public static extern IntPtr pcg_image_new(IntPtr width, IntPtr height, uint sampleType, IntPtr samples, IntPtr sampleCount, out Handle image);
        [DllImport(Library)] public static extern IntPtr pcg_item_info(Handle item, ref ItemInfo info);
        [DllImport(Library)] public static extern IntPtr pcg_item_tag(Handle item, IntPtr index, out Text tag);
        [DllImport(Library)] public static extern IntPtr pcg_item_attributes(Handle item, uint domain, out Handle attributes);
        [DllImport(Library)] public static extern IntPtr pcg_item_mesh(Handle item, out Handle mesh);
        [DllImport(Library)] public static extern IntPtr pcg_item_batch(Handle item, IntPtr index, out Handle batch);
        [DllImport(Library)] public static extern IntPtr pcg_mesh_part_count(Handle mesh, out IntPtr count);
        [DllImport(Library)] public static extern IntPtr pcg_mesh_part(Handle mesh, IntPtr index, ref PartInfo part);
        [DllImport(Library)] public static extern IntPtr pcg_text_view(Handle text, out Text view);
        [DllImport(Library)] public static extern IntPtr pcg_warnings_count(Handle warnings, out IntPtr count);
        [DllImport(Library)] public static extern IntPtr pcg_warnings_get(Handle warnings, IntPtr index, ref WarningInfo warning);
        [DllImport(Library)] public static extern IntPtr pcg_world_load(Handle engine, byte[] path, Handle files, out Handle world);
        [DllImport(Library)] public static extern IntPtr pcg_world_describe(Handle world, out Handle json);
        [DllImport(Library)] public static extern IntPtr pcg_world_poll(Handle world, ref View view, ref UpdateInfo update);
        [DllImport(Library)] public static extern IntPtr pcg_world_update(Handle world, ref View view, ref UpdateInfo update);
        [DllImport(Library)] public static extern IntPtr pcg_world_next_event(Handle world, ref EventInfo next);
        [DllImport(Library)] public static extern IntPtr pcg_world_cells_to_draw(Handle world, out IntPtr cells, out IntPtr count);
        [DllImport(Library)] public static extern IntPtr pcg_world_cell(Handle world, byte[] level, long[] coord, IntPtr coordCount, out Handle cooked);
        [DllImport(Library)] public static extern IntPtr pcg_world_take_warnings(Handle world, out Handle warnings);
        [DllImport(Library)] public static extern IntPtr pcg_world_set_param(Handle world, byte[] name, double[] values, IntPtr count);
        [DllImport(Library)] public static extern IntPtr pcg_world_set_param_json(Handle world, byte[] name, byte[] json);
        [DllImport(Library)] public static extern IntPtr pcg_world_set_json(Handle world, byte[] level, byte[] address, byte[] json);
        [DllImport(Library)] public static extern IntPtr pcg_world_set_input(Handle world, byte[] level, byte[] node, IntPtr[] inputs, IntPtr count);
        [DllImport(Library)] public static extern IntPtr pcg_world_set_image(Handle world, byte[] path, Handle image);
        [DllImport(Library)] public static extern IntPtr pcg_world_patch_image(Handle world, byte[] path, IntPtr column, IntPtr row, Handle patch);
        [DllImport(Library)] public static extern IntPtr pcg_world_remove_instances(Handle world, ulong[] ids, IntPtr idCount);
        [DllImport(Library)] public static extern IntPtr pcg_world_set_budget(Handle world, IntPtr bytes);
        [DllImport(Library)] public static extern IntPtr pcg_world_stream_from(Handle world, byte[] folder);
    }
}
