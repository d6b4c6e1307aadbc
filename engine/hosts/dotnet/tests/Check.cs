using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;
using Dalsegno;

// Runs every public method of the classes named ...Tests, in the folder that .ci/host/dotnet prepares.
static class Check
{
    static int Main()
    {
        var classes = typeof(Check).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests"));
        var tests = classes.SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static)).ToList();
        int failed = 0;
        foreach (MethodInfo test in tests)
        {
            try
            {
                test.Invoke(null, null);
            }
            catch (TargetInvocationException failure)
            {
                Console.WriteLine($"{test.Name} FAILED: {failure.InnerException}");
                failed++;
            }
        }
        Console.WriteLine($"{tests.Count - failed} passed, {failed} failed");
        return failed == 0 && tests.Count > 0 ? 0 : 1;
    }

    internal static void That(bool holds, [CallerLineNumber] int line = 0) => Equal(true, holds, line);

    internal static void Equal<T>(T wanted, T found, [CallerLineNumber] int line = 0)
    {
        if (!EqualityComparer<T>.Default.Equals(wanted, found))
            throw new InvalidOperationException($"line {line}: wanted {wanted}, but found {found}");
    }

    internal static T Throws<T>(Action action, [CallerLineNumber] int line = 0) where T : Exception
    {
        try
        {
            action();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new InvalidOperationException($"line {line}: no {typeof(T).Name} was thrown");
    }

    internal static void Refused(ErrorKind kind, string words, Action action, [CallerLineNumber] int line = 0)
    {
        DalsegnoException refusal = Throws<DalsegnoException>(action, line);
        Equal((kind, words), (refusal.Kind, refusal.Message.Contains(words) ? words : refusal.Message), line);
    }

    internal static void Eventually(Func<bool> holds, [CallerLineNumber] int line = 0)
    {
        for (var waited = Stopwatch.StartNew(); !holds(); Thread.Sleep(2)) That(waited.Elapsed.TotalSeconds < 30, line);
    }

    // Mono takes whatever is left on a stack for a reference, so what should be collected is made on another thread.
    internal static void Elsewhere(Action action)
    {
        var thread = new Thread(() => action());
        thread.Start();
        thread.Join();
    }

    internal static void Collect()
    {
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
        GC.WaitForPendingFinalizers();
    }

    internal static bool IsCollected(WeakReference reference)
    {
        Collect();
        return !reference.IsAlive;
    }
}
