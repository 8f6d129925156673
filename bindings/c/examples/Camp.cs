// A player lights fires and digs in a streaming world, and its tents follow. It checks what it sees.
// mcs Camp.cs ../csharp/*.cs && mono Camp.exe ../../fixtures

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using Pcg;

static class Camp
{
    static readonly double[] Players = { 0, 0, 0, /* and */ 500, 0, 0 };
    // What a game would keep for each cell: MultiMesh buffers in Godot, or matrices in Unity.
    static readonly Dictionary<ulong, float[]> Tents = new Dictionary<ulong, float[]>();
    static readonly List<ulong> Ids = new List<ulong>();

    static void Frames(World world)
    {
        do
        {
            foreach (var it in world.Poll(Players))
            {
                if (it.Kind == EventKind.Failed) throw it.Error;
                Tents.Remove(it.Cell);
                if (it.Kind == EventKind.Ready) using (it.Cooked) Upload(it.Cell, it.Cooked);
            }
            foreach (var warning in world.TakeWarnings()) Console.Error.WriteLine(warning);
            Thread.Sleep(1);
        } while (!world.IsSettled);
    }

    static void Upload(ulong cell, Cooked cooked)
    {
        foreach (var batch in cooked.Instances("tents"))
            using (batch)
            using (var channels = batch.Channels())
            {
                Tents[cell] = batch.Transforms3x4();
                Ids.AddRange(channels.Ids());
            }
    }

    static void Expect(string what, object found, string expected)
    {
        Console.WriteLine($"{what}: {found}");
        if (found.ToString() != expected) throw new Exception($"expected {expected}");
    }

    static string Places() => string.Join(" ", Tents.Values.OrderBy(it => it[3]).Select(it => $"{it[3]},{it[7]},{it[11]}*{it[0]}"));

    static void Stream(Engine engine, Files pack, Item fires)
    {
        using (var world = new World(engine, "camp.world.json", pack))
        using (var hole = new Image(1, 1, new byte[] { 10 }))
        {
            world.SetInput("camps", "fires", fires);
            Frames(world);
            Expect("lit", Places(), "10,64,20*1 500,64,-5*1");
            world.PatchImage("ground.r8", 1, 1, hole);
            world.SetParam("size", 2);
            Frames(world);
            Expect("dug", Places(), "10,10,20*2 500,64,-5*2");
            world.RemoveInstances(Ids.ToArray());
            Frames(world);
            Expect("struck", Places(), "");
        }
    }

    static void Tune(Engine engine, Files pack, Item fires)
    {
        using (var graph = Graph.Load("camp.json", pack))
        using (var session = new Session(engine, graph))
        {
            graph.SetInput("fires", fires);
            session.Cook().Dispose();
            graph.Set("$size", 3);
            using (var cooked = session.Cook())
            using (var tents = cooked.Instances("tents").Single())
            {
                Expect("recooked", cooked.NodesCooked, "2");
                Expect("for Unity", string.Join(",", tents.Transforms(mirrorX: true).Skip(12).Take(3)), "-10,64,20");
                Expect("drawn as", tents.Mesh()[0].IndicesPerPrimitive, "3");
            }
            Expect("stopped", Failure(() => engine.Cook(graph, token: new CancellationToken(true))).Kind, "cancelled");
            Expect("misspelt", Failure(() => graph.Set("tents.assetID", "hut")).Suggestion, "assetId");
        }
    }

    static PcgException Failure(Action action)
    {
        try { action(); }
        catch (PcgException error) { return error; }
        throw new Exception("expected an error");
    }

    static void Main(string[] arguments)
    {
        using (var engine = new Engine())
        using (var pack = new Files())
        using (var builder = new Builder(new float[] { 10, 0, 20, 500, 0, -5 }))
        using (var fires = builder.Attribute("fuel", new[] { "oak", "ash" }).StandardAttributes().Build())
        {
            foreach (var path in Directory.GetFiles(arguments[0])) pack.Add(Path.GetFileName(path), File.ReadAllBytes(path));
            using (var points = fires.Attributes()) Expect("fires", points.Text("fuel", 1) + " " + points.Floats("P")[3], "ash 500");
            Stream(engine, pack, fires);
            Tune(engine, pack, fires);
        }
        Expect("leaked", Library.LiveHandles, "0");
        Library.Shutdown();
    }
}
