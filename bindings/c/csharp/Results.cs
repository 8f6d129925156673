// What a cook returns. The engine is right-handed with y up, as Godot is. For Unity, pass mirrorX.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using static Pcg.Native;

namespace Pcg
{
    /// <summary>Outputs, each a list of items. What is taken from it shares its memory, and must be disposed of too.</summary>
    public sealed class Cooked : Owner
    {
        internal Cooked() { }

        CookedInfo Info
        {
            get
            {
                var info = new CookedInfo { size = SizeOf<CookedInfo>() };
                Check(pcg_cooked_info(handle, ref info));
                return info;
            }
        }

        public int NodesCooked => (int)Info.nodesCooked;
        public int NodesCached => (int)Info.nodesCached;

        /// <summary>What positions are offsets from. It is zero but for a cell in cell space.</summary>
        public double[] Origin => new[] { Info.x, Info.y, Info.z };

        /// <summary>The outputs' names. Those that are only an asset's mesh are not drawn.</summary>
        public string[] Outputs(bool onlyDrawn = false)
        {
            var all = Enumerable.Range(0, (int)Info.outputCount).Select(index => Output((IntPtr)index));
            var names = all.Where(it => !onlyDrawn || it.isDrawn != 0).Select(it => it.name.ToString()).ToArray();
            GC.KeepAlive(this);
            return names;
        }

        public Item[] Items(string output)
        {
            IntPtr place;
            Check(pcg_cooked_find(handle, Utf8(output), out place));
            return Enumerable.Range(0, (int)Output(place).itemCount).Select(index =>
            {
                Handle item;
                Check(pcg_cooked_item(handle, place, (IntPtr)index, out item));
                return new Item(item);
            }).ToArray();
        }

        /// <summary>All the batches of an output. Its other items are passed over.</summary>
        public Batch[] Instances(string output) => Items(output).SelectMany(item => { using (item) return item.Batches(); }).ToArray();

        public Warning[] Warnings() { Handle it; Check(pcg_cooked_warnings(handle, out it)); return Warning.Take(it); }

        /// <summary>What `pcg hash` prints.</summary>
        public string Digest()
        {
            var digits = new byte[33];
            Check(pcg_cooked_digest(handle, digits, Count(digits)));
            return Encoding.ASCII.GetString(digits, 0, 32);
        }

        OutputInfo Output(IntPtr index)
        {
            var info = new OutputInfo { size = SizeOf<OutputInfo>() };
            Check(pcg_cooked_output(handle, index, ref info));
            return info;
        }
    }

    /// <summary>A geometry, instances or a value.</summary>
    public sealed class Item : Owner
    {
        readonly int batchCount;
        public readonly ItemKind Kind;
        public readonly string[] Tags;
        /// <summary>A value's numbers or its text. A bool is 0 or 1.</summary>
        public readonly double[] Numbers;
        public readonly string Text;

        internal Item(Handle item)
        {
            handle = item;
            var info = new ItemInfo { size = SizeOf<ItemInfo>() };
            Check(pcg_item_info(handle, ref info));
            Kind = (ItemKind)info.kind;
            batchCount = (int)info.batchCount;
            Numbers = Copy<double>(info.numbers, (long)info.numberCount, Marshal.Copy);
            Text = info.text.ToString();
            Tags = Enumerable.Range(0, (int)info.tagCount).Select(index =>
            {
                Text tag;
                Check(pcg_item_tag(handle, (IntPtr)index, out tag));
                return tag.ToString();
            }).ToArray();
        }

        public Attributes Attributes(Domain domain = Domain.Point) { Handle it; Check(pcg_item_attributes(handle, (uint)domain, out it)); return new Attributes(it); }

        /// <summary>A geometry as triangles, segments or points.</summary>
        public MeshPart[] Mesh(bool mirrorX = false) { Handle it; Check(pcg_item_mesh(handle, out it)); return MeshPart.Take(it, mirrorX); }

        public Batch[] Batches() => Enumerable.Range(0, batchCount).Select(index =>
        {
            Handle batch;
            Check(pcg_item_batch(handle, (IntPtr)index, out batch));
            return new Batch(batch);
        }).ToArray();
    }

    /// <summary>The instances of one asset.</summary>
    public sealed class Batch : Owner
    {
        public readonly string AssetId;
        public readonly int Count;
        /// <summary>The floats of Transforms() with no copy, for a NativeArray or a Span, while this batch lives.</summary>
        public readonly IntPtr TransformsView;

        internal Batch(Handle batch)
        {
            handle = batch;
            var info = new BatchInfo { size = SizeOf<BatchInfo>() };
            Check(pcg_batch_info(handle, ref info));
            AssetId = info.assetId.ToString();
            Count = (int)info.count;
            TransformsView = info.transforms;
        }

        /// <summary>16 floats for each instance, column by column, as Unity's Matrix4x4 lies in memory.</summary>
        public float[] Transforms(bool mirrorX = false)
        {
            // Asking again fails once the memory is gone.
            var info = new BatchInfo { size = SizeOf<BatchInfo>() };
            Check(pcg_batch_info(handle, ref info));
            var floats = Copy<float>(info.transforms, 16L * Count, Marshal.Copy);
            GC.KeepAlive(this);
            for (var place = 0; mirrorX && place < floats.Length; place++)
                if ((place % 4 == 0) != (place % 16 < 4)) floats[place] = -floats[place];
            return floats;
        }

        /// <summary>12 floats for each instance, row by row, as Godot's MultiMesh.Buffer takes them.</summary>
        public float[] Transforms3x4()
        {
            var floats = new float[12L * Count];
            Check(pcg_batch_copy_3x4(handle, floats, Native.Count(floats)));
            return floats;
        }

        public Attributes Channels() { Handle it; Check(pcg_batch_channels(handle, out it)); return new Attributes(it); }

        /// <summary>The asset's mesh, or a placeholder if the graph made none.</summary>
        public MeshPart[] Mesh(bool mirrorX = false) { Handle it; Check(pcg_batch_mesh(handle, out it)); return MeshPart.Take(it, mirrorX); }
    }

    /// <summary>A geometry's attributes on one domain, or a batch's channels. Each array is a copy, of whole tuples.</summary>
    public sealed class Attributes : Owner
    {
        public readonly int Count;
        public readonly bool HasIds;
        public readonly Dictionary<string, AttributeType> Types = new Dictionary<string, AttributeType>();

        internal Attributes(Handle attributes)
        {
            handle = attributes;
            var info = new AttributesInfo { size = SizeOf<AttributesInfo>() };
            Check(pcg_attributes_info(handle, ref info));
            Count = (int)info.elementCount;
            HasIds = info.hasIds != 0;
            for (var index = 0; index < (int)info.attributeCount; index++)
            {
                var one = new AttributeInfo { size = SizeOf<AttributeInfo>() };
                Check(pcg_attributes_get(handle, (IntPtr)index, ref one));
                Types[one.name.ToString()] = (AttributeType)one.valueType;
            }
        }

        public int TupleSize(string name)
        {
            var info = new AttributeInfo { size = SizeOf<AttributeInfo>() };
            Check(pcg_attributes_find(handle, Utf8(name), ref info));
            return (int)info.tupleSize;
        }

        public float[] Floats(string name) => Read<float>(name, AttributeType.F32);
        public int[] Ints(string name) => Read<int>(name, AttributeType.I32);
        public uint[] UInts(string name) => Read<uint>(name, AttributeType.U32);
        public bool[] Bools(string name) => Array.ConvertAll(Read<uint>(name, AttributeType.Bool), it => it != 0);

        public string Text(string name, int element, int component = 0)
        {
            Text view;
            Check(pcg_attributes_text(handle, Utf8(name), (IntPtr)element, (IntPtr)component, out view));
            var text = view.ToString();
            GC.KeepAlive(this);
            return text;
        }

        public ulong[] Ids()
        {
            var ids = new ulong[Count];
            Check(pcg_attributes_copy_ids(handle, ids, Native.Count(ids)));
            return ids;
        }

        T[] Read<T>(string name, AttributeType type)
        {
            var values = new T[(long)Count * TupleSize(name)];
            using (var scope = new Scope()) Check(pcg_attributes_copy(handle, Utf8(name), (uint)type, scope.Pin(values), Native.Count(values)));
            return values;
        }
    }

    /// <summary>What one draw call takes. An array that it lacks is empty.</summary>
    public sealed class MeshPart
    {
        /// <summary>3 for triangles, 2 for segments, 1 for points.</summary>
        public int IndicesPerPrimitive;
        public float[] Positions, Normals, Uvs, Colors, BaseColor;
        /// <summary>Triangles are clockwise from the front, as both Unity and Godot want them.</summary>
        public int[] Indices;

        internal static MeshPart[] Take(Handle mesh, bool mirrorX)
        {
            IntPtr count;
            using (mesh)
            {
                Check(pcg_mesh_part_count(mesh, out count));
                return Enumerable.Range(0, (int)count).Select(index => Of(mesh, index, mirrorX)).ToArray();
            }
        }

        static MeshPart Of(Handle mesh, int index, bool mirrorX)
        {
            var it = new PartInfo { size = SizeOf<PartInfo>() };
            Check(pcg_mesh_part(mesh, (IntPtr)index, ref it));
            Func<IntPtr, long, float[]> floats = (view, width) => Copy<float>(view, width * (long)it.vertexCount, Marshal.Copy);
            var part = new MeshPart
            {
                IndicesPerPrimitive = (int)it.indicesPerPrimitive,
                Positions = floats(it.positions, 3), Normals = floats(it.normals, 3), Uvs = floats(it.uvs, 2), Colors = floats(it.colors, 4),
                BaseColor = new[] { it.r, it.g, it.b, it.a },
                Indices = Copy<int>(it.indices, (long)it.indexCount, Marshal.Copy),
            };
            // A mirror and a left-handed view cancel out, so the turn is needed with or without one.
            for (var first = 0; part.IndicesPerPrimitive == 3 && first < part.Indices.Length; first += 3) Array.Reverse(part.Indices, first + 1, 2);
            foreach (var vectors in new[] { part.Positions, part.Normals })
                for (var x = 0; mirrorX && x < vectors.Length; x += 3) vectors[x] = -vectors[x];
            return part;
        }
    }
}
