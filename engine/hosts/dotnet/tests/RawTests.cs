using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using Dalsegno;
using static Check;
using static Dalsegno.Dsg;

// The guards in the raw bindings.
static class RawTests
{
    static void Ok(dsg_status status) => Equal(dsg_status.DSG_OK, status);

    public static void AnArrayMustHoldItsCount()
    {
        (uint, int)[] layouts =
        {
            (DSG_SPEAKERS_STEREO, 2), (DSG_SPEAKERS_MONO, 1), (DSG_SPEAKERS_HEADPHONES, 2), (DSG_SPEAKERS_QUAD, 4),
            (DSG_SPEAKERS_5_1, 6), (DSG_SPEAKERS_7_1, 8),
        };
        Ok(dsg_engine_create(null, out IntPtr changed));
        foreach ((uint speakers, int channels) in layouts)
        {
            Ok(dsg_engine_create(new dsg_config { speakers = speakers }, out IntPtr made));
            Ok(dsg_set_output_speakers(changed, speakers));
            foreach (IntPtr engine in new[] { made, changed })
            {
                Ok(dsg_render(engine, new float[10 * channels], 10));
                Ok(dsg_render_i16(engine, new short[10 * channels], 10));
                Throws<ArgumentException>(() => dsg_render(engine, new float[10 * channels - 1], 10));
                Throws<ArgumentException>(() => dsg_render_i16(engine, new short[10 * channels - 1], 10));
            }
            Ok(dsg_engine_destroy(made));
            Equal(dsg_status.DSG_ERROR_HANDLE, dsg_render(made, new float[10 * channels], 10));
        }
        Throws<ArgumentException>(() => dsg_render(changed, new float[8], 1u << 29));
        Equal(dsg_status.DSG_ERROR_ARGUMENT, dsg_render(changed, null, 10));
        Ok(dsg_load(changed, "game.dsb", out _));
        Ok(dsg_tap_create(changed, "master", 100, out IntPtr tap));
        Ok(dsg_tap_read(tap, new float[20], 10, out _, out _));
        Throws<ArgumentException>(() => dsg_tap_read(tap, new float[19], 10, out _, out _));
        Ok(dsg_tap_spectrum(tap, new float[16], 16));
        Throws<ArgumentException>(() => dsg_tap_spectrum(tap, new float[15], 16));
        Throws<ArgumentException>(() => dsg_play_with(changed, "ping", null, new dsg_local[1], 2, out _));
        Ok(dsg_tap_destroy(tap));
        Ok(dsg_engine_destroy(changed));
    }

    public static void DelegatesLastUntilTheEngineEndsAndGetTheirOwnUserData()
    {
        Ok(dsg_engine_create(new dsg_config { offline = 1 }, out IntPtr engine));
        var calls = new int[7];
        WeakReference captured = null;
        Elsewhere(() => captured = Lend(engine, calls));
        That(!IsCollected(captured));
        Array.Clear(calls, 0, calls.Length);
        Ok(dsg_set(engine, "nonesuch", 1));
        Ok(dsg_play(engine, "stream", null, out _));
        Ok(dsg_render(engine, new float[200000], 100000));
        Eventually(() => calls[6] > 0);
        Ok(dsg_engine_destroy(engine));
        That(calls[1] == 1 && calls[2] > 0 && calls[3] == 1 && calls[4] > 0 && calls[5] == 1);
        Eventually(() => IsCollected(captured));
    }

    public static void TheLibraryIsGivenOnlyWhatIL2CPPCanPass()
    {
        var fields = typeof(Dsg).GetNestedType("Lease", BindingFlags.NonPublic).GetFields();
        var given = fields.Select(field => field.GetValue(null)).OfType<Delegate>().ToList();
        var kinds = typeof(Dsg).Assembly.GetTypes().Where(type => type.Name.EndsWith("_fn"));
        That(given.Count > 0 && !kinds.Except(given.Select(it => it.GetType())).Any());
        That(given.All(it => it.Method.IsStatic && it.Method.CustomAttributes.Any(mark =>
            mark.AttributeType.Name == "MonoPInvokeCallbackAttribute"
            && it.GetType().Equals(mark.ConstructorArguments[0].Value))));
    }

    // Each callback counts itself at the place that its user data names, and a release after a callback at the next.
    static WeakReference Lend(IntPtr engine, int[] calls)
    {
        byte[] file = File.ReadAllBytes("game.dsb"), voices = File.ReadAllBytes("game.fr.dsb");
        var pin = GCHandle.Alloc(voices, GCHandleType.Pinned);
        void Unpin(IntPtr user)
        {
            pin.Free();
            calls[user.ToInt32()]++;
        }
        long Read(IntPtr user, ulong offset, IntPtr buffer, UIntPtr length)
        {
            Marshal.Copy(file, (int)offset, buffer, (int)length);
            calls[user.ToInt32()]++;
            return (long)length;
        }
        Ok(dsg_load_memory(engine, pin.AddrOfPinnedObject(), (UIntPtr)voices.Length, Unpin, (IntPtr)1, out _));
        Ok(dsg_load_reader(engine, Read, (ulong)file.Length, user => calls[user.ToInt32() + 1]++, (IntPtr)2, out _));
        Ok(dsg_insert_effect(engine, "sfx", (user, _, _, _) => (uint)calls[user.ToInt32()]++, 0,
            user => calls[user.ToInt32() + 1]++, (IntPtr)4));
        Ok(dsg_set_log(engine, (user, _, _) => calls[user.ToInt32()]++, (IntPtr)0));
        Ok(dsg_set_log(engine, (user, level, _) => calls[user.ToInt32()] += level == DSG_LOG_ERROR ? 1 : 0, (IntPtr)6));
        return new WeakReference(file);
    }
}
