// Matches what generated code expects against a pack's schema, once, so that reads are plain offsets.
namespace Datac.Detail
{
    public enum What { Table, SingleRow, KeyField, Index, Struct, Field, OptionalField, Choice, Member }

    // Each fills one slot. A member applies to the table, struct or enum before it.
    public readonly struct Expect
    {
        internal readonly What What;
        internal readonly string Name;
        internal readonly ulong Id, Check;

        public Expect(What what, string name, ulong id, ulong check) => (What, Name, Id, Check) = (what, name, id, check);
    }

    // Finds entries by id. It looks first just after its last find, as both sides mostly share an order.
    internal struct Finder
    {
        public readonly ArchivedList Entries;
        public int Next;

        public Finder(ArchivedList entries) => (Entries, Next) = (entries, 0);

        public Archived? Find(ulong id)
        {
            for (int step = 0; step < Entries.Count; step++)
            {
                int position = (Next + step) % Entries.Count;
                if (Entries[position].U64(Layout.NamedId) != id) continue;
                Next = position + 1;
                return Entries[position];
            }
            return null;
        }
    }

    internal sealed class Binder
    {
        // The slot of something that the pack lacks.
        public const ushort Absent = ushort.MaxValue;

        private readonly Pack _base;
        private Finder _tables, _structs, _choices, _members;
        private Archived? _owner;

        public Binder(Pack pack)
        {
            _base = pack;
            _tables = new Finder(pack.Root.List(Layout.RootTables, Layout.TableSize));
            _structs = new Finder(pack.Root.List(Layout.RootStructs, Layout.StructSize));
            _choices = new Finder(pack.Root.List(Layout.RootChoices, Layout.ChoiceSize));
        }

        public ushort Bind(Expect expect)
        {
            if (Find(expect) is var (slot, actual))
            {
                if (actual != expect.Check || slot >= Absent) throw new PackException(PackError.Changed, expect.Name);
                return (ushort)slot;
            }
            bool isRequired = expect.What == What.Table || expect.What == What.Index || (expect.What == What.Field && _owner.HasValue);
            return isRequired ? throw new PackException(PackError.Missing, expect.Name) : Absent;
        }

        // The slot's value, and what must equal the expectation's check.
        private (long Slot, ulong Actual)? Find(Expect expect)
        {
            switch (expect.What)
            {
                case What.Table:
                    if (!((_owner = _tables.Find(expect.Id)) is Archived table)) return null;
                    Archived row = _structs.Entries[table.U32(Layout.TableRowStruct)];
                    _members = new Finder(row.List(Layout.StructFields, Layout.FieldSize));
                    return (_tables.Next - 1, (ulong)Owned(Layout.TableKeyFields, 4).Count);
                case What.SingleRow:
                    return (0, _base.Part(_tables.Next - 1).U32(Layout.PartRowCount));
                case What.KeyField:
                    return (0, PositionOfField(Owned(Layout.TableKeyFields, 4), expect.Id) ?? Absent);
                case What.Index:
                    if (!(PositionOfField(Owned(Layout.TableIndexes, Layout.IndexSize), expect.Id) is uint number)) return null;
                    return (number, 0);
                case What.Struct:
                    _owner = _structs.Find(expect.Id);
                    _members = new Finder(Owned(Layout.StructFields, Layout.FieldSize));
                    if (!(_owner is Archived structure)) return null;
                    return (structure.U32(Layout.StructValueSize), 0);
                case What.Choice:
                    _owner = _choices.Find(expect.Id);
                    _members = new Finder(Owned(Layout.ChoiceMembers, Layout.MemberSize));
                    return null;
                case What.Member:
                    if (!(_members.Find(expect.Id) is Archived member)) return null;
                    uint variant = member.U32(Layout.MemberStruct);
                    return (0, variant < _structs.Entries.Count ? _structs.Entries[variant].U64(Layout.NamedId) : member.U32(Layout.MemberValue));
                default:
                    if (!(_members.Find(expect.Id) is Archived field)) return null;
                    return (field.U32(Layout.FieldOffset), field.U64(Layout.FieldTypeId));
            }
        }

        private ArchivedList Owned(int field, int stride) => _owner.GetValueOrDefault().List(field, stride);

        // Each entry starts with the number of one of the row's fields.
        private uint? PositionOfField(ArchivedList entries, ulong id)
        {
            for (uint position = 0; position < entries.Count; position++)
            {
                if (_members.Entries[entries[position].U32(Layout.IndexField)].U64(Layout.NamedId) == id) return position;
            }
            return null;
        }
    }
}
