// Runs a story's steps. The first error sticks, and after it neither the game nor the play is touched.
namespace Datac.Detail
{
    using System;
    using System.Buffers;
    using Datac.Stories;

    internal partial struct StoryMachine
    {
        private const int MostInstructions = 4000000, MaxStack = 32, OptionSize = 8;
        private const uint Nowhere = uint.MaxValue;

        private readonly BoundTable _table;
        private readonly Play _play;
        private readonly IGame _game;
        private readonly Memory<byte> _buffer;
        private readonly Operand[] _stack;
        private int _depth, _used;
        private StoryNode _node;
        private StoryReader _code;
        private StoryError _error;

        // How many options, or members of a group, have had their conditions worked out.
        private int _offered;
        private ulong _enabled;

        // The member of a group that will play unless a better one follows, and how many rank the same. 0 is none yet.
        private (long Rank, uint Offset, Utf8 Name, Utf8 Key) _best;
        private ulong _equals;

        // The line's placeholders as it writes them, such as `{$name}`, and a bit for each that has been filled in.
        private ReadOnlyMemory<byte> _placeholders, _plurals;
        private uint _shown;
        private bool _hasEscapes;

        public StoryMachine(BoundTable table, Play play, IGame game, Memory<byte> buffer) : this()
        {
            (_table, _play, _game, _buffer, _stack) = (table, play, game, buffer, ArrayPool<Operand>.Shared.Rent(MaxStack));
            Resume();
        }

        private bool IsWell => _error == StoryError.None && !_code.IsBad;

        public StoryError Finish()
        {
            ArrayPool<Operand>.Shared.Return(_stack);
            return _error == StoryError.None && _code.IsBad ? StoryError.BadCode : _error;
        }

        public StoryEvent Next()
        {
            if (_play.Phase != Play.Running)
            {
                var (_, conditions, pass, each) = Options();
                Go(_play.IsChoosing ? conditions : _play.Phase == Play.Passed ? pass : Offset(each, _play.Phase, OptionSize, 4));
            }
            for (int count = 0; count < MostInstructions && IsWell && !_play.IsOver; count++)
            {
                var code = (StoryOp)_code.U8();
                if (code == StoryOp.Say)
                {
                    uint place = _code.U32();
                    StoryEvent said = Say();
                    Pause(place, Play.Running);
                    return said;
                }
                if (code != StoryOp.Options) Step(code);
                else if (Offer() is StoryEvent options) return options;
            }
            if (!_play.IsOver) Fail(StoryError.Endless);
            return default;
        }

        public Line Option(int position)
        {
            Go(Offset(Options().Each, position, OptionSize, 0));
            while (IsWell)
            {
                var code = (StoryOp)_code.U8();
                if (code == StoryOp.Say)
                {
                    _code.U32();
                    return Say().Line;
                }
                Evaluate(code);
            }
            return default;
        }

        private Operand Fail(StoryError error)
        {
            if (IsWell) _error = error;
            return default;
        }

        private void Go(uint offset)
        {
            if (IsWell) _code = _node.At(offset);
        }

        private void Pause(uint place, byte phase)
        {
            if (IsWell) (_play.Frames[_play.Depth - 1].Place, _play.Phase) = (place, phase);
        }

        private void Resume()
        {
            var (node, place) = _play.Frames[_play.Depth - 1];
            if (StoryNode.Find(_table, node, out _node) && _node.Place(place) is uint offset) Go(offset);
            else Fail(StoryError.PlaceGone);
        }

        // `Each` has the offsets of an option's text and of what choosing it does.
        private (uint Place, uint Conditions, uint Pass, ReadOnlyMemory<byte> Each) Options() =>
            (_code.U32(), _code.U32(), _code.U32(), _code.List(OptionSize));

        private uint Offset(ReadOnlyMemory<byte> each, long position, int size, int at)
        {
            if (!each.Holds(position * size, size)) Fail(StoryError.NoSuchOption);
            return each.U32(position * size + at);
        }

        // With no option enabled and a way on, there is no event.
        private StoryEvent? Offer()
        {
            var (place, _, pass, each) = Options();
            if (!IsWell) return null;
            (_play.Enabled, _enabled, _offered) = (_enabled, 0, 0);
            if (_play.Enabled == 0 && pass != Nowhere)
            {
                Go(pass);
                return null;
            }
            Pause(place, pass == Nowhere ? Play.Choosing : Play.ChoosingOrPassing);
            return new StoryEvent(StoryEventKind.Options, default, each.Length / OptionSize, pass != Nowhere);
        }

        private void Step(StoryOp code)
        {
            switch (code)
            {
                case StoryOp.Goto:
                    Go(_code.U32());
                    break;
                case StoryOp.Unless:
                    uint otherwise = _code.U32();
                    if (_node.At(otherwise).IsBad || !PopBool()) Go(otherwise);
                    break;
                case StoryOp.Offer when _offered < Play.MaxOptions:
                    _enabled |= (PopBool() ? 1UL : 0) << _offered++;
                    break;
                case StoryOp.Candidate:
                    Consider();
                    break;
                case StoryOp.Pick:
                    if (_equals > 0)
                    {
                        Count(_best.Name, _best.Key);
                        Go(_best.Offset);
                    }
                    (_offered, _equals) = (0, 0);
                    break;
                case StoryOp.Interrupt:
                    ReadOnlyMemory<byte> offsets = _code.List(4);
                    if (IsWell && _game.Interrupt() is int position) Go(Offset(offsets, position, 4, 0));
                    break;
                case StoryOp.Jump or StoryOp.Detour:
                    Enter(code);
                    break;
                case StoryOp.Stop or StoryOp.Return:
                    Leave(code == StoryOp.Stop ? 0 : _play.Depth - 1);
                    if (!_play.IsOver) Resume();
                    break;
                default:
                    Evaluate(code);
                    return;
            }
            Tidy();
        }

        private void Enter(StoryOp code)
        {
            Operand title = Pop();
            if (title.Kind != OperandKind.Text) Fail(StoryError.WrongType);
            if (!StoryNode.Find(_table, StringKey.Murmur(Text(title.Start, title.End).Bytes, 0), out StoryNode node)) Fail(StoryError.NoSuchNode);
            if (!IsWell) return;
            if (code == StoryOp.Jump) Leave(0);
            else if (_play.Depth == Play.MaxDetours) Fail(StoryError.Endless);
            else Pause(_code.U32(), Play.Running);
            if (IsWell) (_play.Frames[_play.Depth++], _play.Phase, _node, _code) = ((node.Hash, 0), Play.Running, node, node.At(0));
        }

        // Leaves nodes until this many are left. A visit counts once it is over.
        private void Leave(int depth)
        {
            while (_play.Depth > depth)
            {
                if (StoryNode.Find(_table, _play.Frames[--_play.Depth].Node, out StoryNode node) && !node.Visits.IsEmpty) Count(node.Visits, node.Title);
            }
        }

        private uint Counted(Utf8 name, Utf8 key)
        {
            Variable count = _game.Get(name, key) ?? false;
            long whole = count.Kind == VariableKind.Int ? count.Int : count.Kind == VariableKind.Float ? StoryNumbers.ToLong(count.Float) : 0;
            return (uint)Math.Min(Math.Max(whole, 0), int.MaxValue);
        }

        private void Count(Utf8 name, Utf8 key) => _game.Set(name, key, Counted(name, key) + 1L);

        private void Consider()
        {
            Utf8 name = _code.String(), key = _code.String(), tags = _code.String();
            uint complexity = _code.U32(), offset = _code.U32();
            int position = _offered++;
            if (!PopBool() || !IsWell) return;
            uint seen = Counted(name, key);
            long? own = _game.Rank(new Candidate(position, _equals == 0, complexity, seen, tags));
            long rank = own ?? _play.Saliency switch { Saliency.First => 0, Saliency.Best => complexity, _ => complexity - ((long)seen << 32) };
            if (_equals == 0 || rank > _best.Rank)
            {
                (_best, _equals) = ((rank, offset, name, key), 1);
            }
            else if (rank == _best.Rank && !own.HasValue && _play.Saliency == Saliency.RandomBestLeastRecentlySeen)
            {
                // Each of the equals so far is as likely to be the one that is kept.
                if (_play.Random() % ++_equals == 0) _best = (rank, offset, name, key);
            }
        }
    }
}
