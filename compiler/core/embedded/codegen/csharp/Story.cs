// Plays the conversations of a `std/story` or `std/dialogue` table. The game owns all the state.
// These have a namespace of their own, so that `using Datac;` brings in no name that a project's types may have.
namespace Datac.Stories
{
    using System;
    using Datac.Detail;

    /// <summary>
    /// What a story needs of the game. It keeps its own counts there too, under names such as <c>story.visits</c>.
    /// Where <c>Get</c> gives null, a variable has its <c>start</c>. Copy any string that must outlast a call.
    /// </summary>
    public interface IGame : IVariables
    {
        /// <summary>Gives a variable a value; for a map, its entry for the key.</summary>
        void Set(Utf8 name, Variable? key, Variable value);

        /// <summary>
        /// Runs one of the game's functions. Null is an error if the script uses the result. It is asked about
        /// <c>dice</c> and the other random functions too, and there null leaves them to the story.
        /// </summary>
        Variable? Call(Utf8 name, Span<Variable> arguments) => null;

        /// <summary>Ranks a member of a group, in place of the <see cref="Saliency"/>. The first with the highest rank plays.</summary>
        long? Rank(Candidate candidate) => null;

        /// <summary>Asked after a line that has <c>interrupts</c>: which of them the player took, if any.</summary>
        int? Interrupt() => null;

        /// <summary>Told of each tag that is taken out of a line, such as <c>wave size=2</c>, with its place in the text, in bytes.</summary>
        void Markup(int position, Utf8 tag) { }
    }

    /// <summary>A line or a node of a group, whose conditions hold.</summary>
    public readonly struct Candidate
    {
        internal Candidate(int position, bool isFirst, uint complexity, uint seen, Utf8 tags) =>
            (Position, IsFirst, Complexity, Seen, Tags) = (position, isFirst, complexity, seen, tags);

        /// <summary>In its group, from 0.</summary>
        public int Position { get; }

        /// <summary>No earlier one of its group is available.</summary>
        public bool IsFirst { get; }

        /// <summary>How many conditions it has.</summary>
        public uint Complexity { get; }

        /// <summary>How often it has played.</summary>
        public uint Seen { get; }

        /// <summary>A line's hashtags, or a node's headers as <c>name:value</c>, parted by spaces.</summary>
        public Utf8 Tags { get; }
    }

    public enum StoryEventKind
    {
        End,
        Line,
        /// <summary>Read them with <see cref="Story.Option"/>, and answer with <see cref="Play.Choose"/>.</summary>
        Options,
        Command,
    }

    /// <summary>What happens next in a conversation.</summary>
    public readonly struct StoryEvent
    {
        internal StoryEvent(StoryEventKind kind, Line line, int count = 0, bool mayPass = false) =>
            (Kind, Line, Count, MayPass) = (kind, line, count, mayPass);

        public StoryEventKind Kind { get; }

        /// <summary>The line to show. Of a command, its <c>Text</c> is what to carry out.</summary>
        public Line Line { get; }

        /// <summary>How many options there are. Disabled ones count too.</summary>
        public int Count { get; }

        /// <summary>The player may choose none of the options.</summary>
        public bool MayPass { get; }
    }

    /// <summary>A line or an option, in the mounted language, with its values filled in and its markup taken out.</summary>
    public readonly struct Line
    {
        internal Line(Utf8 speaker, Utf8 text, Utf8 id, Utf8 tags) => (Speaker, Text, Id, Tags) = (speaker, text, id, tags);

        /// <summary>Who says it, as the script names them. It may be empty.</summary>
        public Utf8 Speaker { get; }

        public Utf8 Text { get; }

        /// <summary>Its <c>#line:</c> id, or in <c>std/dialogue</c> its node's. It may be empty.</summary>
        public Utf8 Id { get; }

        /// <summary>Its other hashtags, without <c>#</c> and parted by spaces.</summary>
        public Utf8 Tags { get; }
    }

    /// <summary>Why a conversation cannot go on.</summary>
    public enum StoryError
    {
        None,
        /// <summary>No mounted pack has a node with this title.</summary>
        NoSuchNode,
        /// <summary>A hotfix has taken away the step that a <see cref="Play"/> was at, or its chunk is not mounted.</summary>
        PlaceGone,
        /// <summary>There is no such option to choose, or it is disabled.</summary>
        NoSuchOption,
        /// <summary>The game has no value for a variable with no <c>start</c>.</summary>
        UnknownVariable,
        /// <summary>The game gave no result for a function.</summary>
        UnknownFunction,
        /// <summary>The game gave a value of another type than the script uses, or a string is not the number that it needs.</summary>
        WrongType,
        /// <summary>Something was divided by zero, or overflowed.</summary>
        Arithmetic,
        /// <summary>The text does not fit in the buffer.</summary>
        BufferTooSmall,
        /// <summary>It ran four million instructions with nothing to show, or has 32 detours under way.</summary>
        Endless,
        /// <summary>The code is damaged, or comes from a newer datac.</summary>
        BadCode,
    }

    /// <summary>A table's conversations, in the packs that are mounted. Any generated table converts to one.</summary>
    public readonly struct Story
    {
        private readonly BoundTable _table;

        /// <summary>A table that is not a story has no nodes.</summary>
        public Story(BoundTable table) => _table = table;

        /// <summary>Begins a conversation in <paramref name="play"/>, which an error leaves as it was. The same seed gives the same dice.</summary>
        public StoryError Start(Play play, StringKey title, ulong seed, Saliency saliency = Saliency.RandomBestLeastRecentlySeen)
        {
            if (!StoryNode.Find(_table, title.Hash(0), out StoryNode node)) return StoryError.NoSuchNode;
            play.Begin(node.Hash, saliency, seed);
            return StoryError.None;
        }

        /// <summary>
        /// Runs up to the next event, whose text lasts until the buffer is used again. Until a choice is made, it gives
        /// the options again. After an error the conversation cannot go on, though some variables may have been set.
        /// </summary>
        public StoryError Next(Play play, IGame game, Memory<byte> buffer, out StoryEvent next)
        {
            next = default;
            if (play.IsOver) return StoryError.None;
            var machine = new StoryMachine(_table, play, game, buffer);
            next = machine.Next();
            return machine.Finish();
        }

        /// <summary>One of the options that are on offer. <see cref="Play.IsEnabled"/> says whether it can be chosen.</summary>
        public StoryError Option(Play play, int position, IGame game, Memory<byte> buffer, out Line line)
        {
            line = default;
            if (!play.IsChoosing) return StoryError.NoSuchOption;
            var machine = new StoryMachine(_table, play, game, buffer);
            line = machine.Option(position);
            return machine.Finish();
        }
    }
}
