// The store's part of `datac.h`.
namespace Datac
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.InteropServices;
    using System.Text;
    using System.Threading.Tasks;

    internal static class Native
    {
#if DATAC_STATIC && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "datac_c";
#endif
        private const CallingConvention C = CallingConvention.Cdecl;

        public const int KeySize = 32;

        [DllImport(Library, CallingConvention = C)]
        [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool datac_public_key(byte[] text, ref byte key);

        [DllImport(Library, CallingConvention = C)]
        public static extern Store datac_store_open(byte[] shippedFolder, byte[] storeFolder);

        [DllImport(Library, CallingConvention = C)]
        public static extern Store datac_store_copy(Store store);

        [DllImport(Library, CallingConvention = C)]
        public static extern void datac_store_update(Store store, in Subscription subscription);

        [DllImport(Library, CallingConvention = C)]
        public static extern void datac_store_read(Store store, byte[] name);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint datac_store_result(Store store, out Info info);

        [DllImport(Library, CallingConvention = C)]
        [return: MarshalAs(UnmanagedType.U1)]
        private static extern bool datac_store_next(Store store, out Request request);

        [DllImport(Library, CallingConvention = C)]
        private static extern void datac_store_answer(Store store, in Answer answer);

        [DllImport(Library, CallingConvention = C)]
        private static extern void datac_store_free(IntPtr store);

        public static byte[] Text(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        public static byte[] Copy(IntPtr start, IntPtr size)
        {
            var bytes = new byte[(int)size];
            if (bytes.Length > 0) Marshal.Copy(start, bytes, 0, bytes.Length);
            return bytes;
        }

        public sealed class Store : SafeHandle
        {
            public Store() : base(IntPtr.Zero, ownsHandle: true) { }

            public override bool IsInvalid => handle == IntPtr.Zero;

            protected override bool ReleaseHandle()
            {
                datac_store_free(handle);
                return true;
            }

            // Answers the task's requests until it ends.
            public async Task Run(HotfixServer files, HotfixServer fetch)
            {
                while (datac_store_next(this, out Request asked))
                {
                    var request = new HotfixRequest
                    {
                        Action = (HotfixAction)asked.Action,
                        Name = Marshal.PtrToStringUTF8(asked.Name),
                        Bytes = Copy(asked.Bytes, asked.Size),
                        MaxSize = (long)asked.MaxSize,
                        Validator = Marshal.PtrToStringUTF8(asked.Validator),
                    };
                    HotfixServer server = request.Action == HotfixAction.Fetch ? fetch : files;
                    var answer = new HotfixAnswer(HotfixOutcome.Failed, text: "the store was given no way to do that");
                    try
                    {
                        if (server != null) answer = await server(request);
                    }
                    catch (Exception fault)
                    {
                        answer = new HotfixAnswer(HotfixOutcome.Failed, text: fault.Message);
                    }
                    using var pins = new Pins();
                    datac_store_answer(this, new Answer
                    {
                        Outcome = (uint)answer.Outcome,
                        Bytes = pins.Add(answer.Bytes),
                        Size = (IntPtr)(answer.Bytes?.Length ?? 0),
                        Text = pins.Add(Text(answer.Text)),
                    });
                }
            }
        }

        // Keeps arrays where they are, for a call that takes them inside a struct.
        public sealed class Pins : List<GCHandle>, IDisposable
        {
            public IntPtr Add(byte[] bytes)
            {
                Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
                return this[Count - 1].AddrOfPinnedObject();
            }

            public void Dispose() => ForEach(pin => pin.Free());
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Subscription
        {
            public IntPtr Channel, Keys, KeyCount, Client, ClientSize;
            public ulong Now;
            public IntPtr MaxDownload;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Info
        {
            public IntPtr Message;
            public ulong Version, Newest;
            public IntPtr Downloaded, Bytes, Size;
            public byte Changed, BaseChanged, WasUnreadable;
        }

        [StructLayout(LayoutKind.Sequential)]
        private struct Request
        {
            public uint Action;
            public IntPtr Name, Bytes, Size, MaxSize, Validator;
        }

        [StructLayout(LayoutKind.Sequential)]
        private struct Answer
        {
            public uint Outcome;
            public IntPtr Bytes, Size, Text, Release, Context;
        }
    }
}
