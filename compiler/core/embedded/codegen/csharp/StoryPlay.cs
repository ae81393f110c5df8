// The place in a conversation.
namespace Datac.Stories
{
    using System;
    using System.Buffers.Binary;
    using Datac.Detail;

    /// <summary>How one line or node of a group is picked from those that are available.</summary>
    public enum Saliency : byte
    {
        First,
        /// <summary>The first of those with the most conditions.</summary>
        Best,
        /// <summary>The best of those that have played least often.</summary>
        BestLeastRecentlySeen,
        /// <summary>The same, by chance among equals. It is Yarn's default.</summary>
        RandomBestLeastRecentlySeen,
    }

    /// <summary>A conversation under way. It outlives a reload, can go in a save file, and can be started again. A new one is over.</summary>
    public sealed class Play
    {
        /// <summary>The bytes that <see cref="Save"/> writes.</summary>
        public const int Size = FramesAt + MaxDetours * FrameSize;

        internal const int MaxDetours = 32, MaxOptions = 64;

        // Below these, `Phase` is the position of the option that has been chosen.
        internal const byte Passed = 252, ChoosingOrPassing = 253, Choosing = 254, Running = 255;

        private const int Version = 1, FramesAt = 20, FrameSize = 12;

        // The node that it began or last jumped to, then each detour, with the step in each that has just run.
        internal readonly (ulong Node, uint Place)[] Frames = new (ulong, uint)[MaxDetours];
        internal byte Depth, Phase = Running;
        internal Saliency Saliency;

        // A bit for each option on offer.
        internal ulong Enabled;
        private ulong _seed;

        public bool IsOver => Depth == 0;
        internal bool IsChoosing => !IsOver && Phase is Choosing or ChoosingOrPassing;

        /// <summary>Whether this one of the options on offer can be chosen.</summary>
        public bool IsEnabled(int position) => IsChoosing && position is >= 0 and < MaxOptions && (Enabled >> position & 1) != 0;

        /// <summary>Takes an option, or where the event allows it none.</summary>
        public StoryError Choose(int? position)
        {
            if (position.HasValue ? !IsEnabled(position.Value) : Phase != ChoosingOrPassing) return StoryError.NoSuchOption;
            Phase = (byte)(position ?? Passed);
            return StoryError.None;
        }

        /// <summary>Writes the first <see cref="Size"/> bytes, which are the same in Rust, C++ and C#. False if they do not fit.</summary>
        public bool Save(Span<byte> bytes)
        {
            if (bytes.Length < Size) return false;
            bytes.Slice(0, Size).Clear();
            (bytes[0], bytes[1], bytes[2], bytes[3]) = (Version, Depth, Phase, (byte)Saliency);
            BinaryPrimitives.WriteUInt64LittleEndian(bytes.Slice(4), Enabled);
            BinaryPrimitives.WriteUInt64LittleEndian(bytes.Slice(12), _seed);
            for (int frame = 0, at = FramesAt; frame < Depth; frame++, at += FrameSize)
            {
                BinaryPrimitives.WriteUInt64LittleEndian(bytes.Slice(at), Frames[frame].Node);
                BinaryPrimitives.WriteUInt32LittleEndian(bytes.Slice(at + 8), Frames[frame].Place);
            }
            return true;
        }

        /// <summary>False, with nothing changed, for bytes that <see cref="Save"/> did not write.</summary>
        public bool Load(ReadOnlySpan<byte> bytes)
        {
            if (bytes.Length != Size || bytes.At(0) != Version || bytes.At(1) > MaxDetours) return false;
            if ((Saliency)bytes.At(3) > Saliency.RandomBestLeastRecentlySeen) return false;
            (Depth, Phase, Saliency) = (bytes.At(1), bytes.At(2), (Saliency)bytes.At(3));
            Enabled = BinaryPrimitives.ReadUInt64LittleEndian(bytes.Slice(4));
            _seed = BinaryPrimitives.ReadUInt64LittleEndian(bytes.Slice(12));
            for (int frame = 0, at = FramesAt; frame < Depth; frame++, at += FrameSize)
            {
                Frames[frame].Node = BinaryPrimitives.ReadUInt64LittleEndian(bytes.Slice(at));
                Frames[frame].Place = BinaryPrimitives.ReadUInt32LittleEndian(bytes.Slice(at + 8));
            }
            return true;
        }

        internal void Begin(ulong node, Saliency saliency, ulong seed) =>
            (Frames[0], Depth, Phase, Saliency, Enabled, _seed) = ((node, 0), 1, Running, saliency, 0, seed);

        // SplitMix64.
        internal ulong Random()
        {
            unchecked
            {
                ulong mixed = _seed += 0x9e3779b97f4a7c15;
                mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
                mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
                return mixed ^ (mixed >> 31);
            }
        }
    }
}
