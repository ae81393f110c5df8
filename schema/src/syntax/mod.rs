//! What a project file may say. The doc comments here become the descriptions in its JSON Schema.

mod setting;
pub(crate) mod type_name;

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use setting::mapping_schema;
pub use setting::{Any, Either, Many, Setting};
pub(crate) use setting::{member_names, read_members};

use crate::node::NodeId;

/// A mapping whose keys the user chooses.
pub type Named<T> = BTreeMap<String, T>;
type Maybe<T> = Option<Setting<T>>;

macro_rules! mappings {
    ($($(#[doc = $doc:literal])* $name:ident {
        $($(#[doc = $member_doc:literal])* $member:ident: $ty:ty,)*
    })*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Default, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($(#[doc = $member_doc])* pub $member: Maybe<$ty>,)*
        }

        // Unlike a derive's, this code is compiled only into the crate that writes JSON Schemas. It is large.
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            #[inline]
            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                mapping_schema(generator, &[$($doc),*], &[$(
                    (stringify!($member), &[$($member_doc),*], SchemaGenerator::subschema_for::<Option<$ty>>),
                )*])
            }
        }

        impl $name {
            /// The settings that are given, by name.
            pub fn given(self) -> impl Iterator<Item = (&'static str, NodeId)> {
                let all = [$((stringify!($member), self.$member.map(|setting| setting.0))),*];
                all.into_iter().filter_map(|(name, node)| Some((name.trim_start_matches("r#"), node?)))
            }

            /// These settings, with those of a template where they say nothing.
            pub fn or(self, template: Self) -> Self {
                Self { $($member: self.$member.or(template.$member),)* }
            }
        }
    )*};
}

pub type EnumSyntax = Either<Vec<Either<String, Named<Member>>>, Named<Either<i32, Member>>>;
pub type FieldSyntax = Either<String, Field>;
pub type RuleSyntax = Either<Either<String, bool>, Rule>;
pub type SourceSyntax = Many<Either<String, Source>>;

mappings! {
    /// A datac project.
    Project {
        /// The version of the project language: 1.
        datac: u32,
        /// Names the packs' owner and the generated module.
        name: String,
        /// The folder that builds go to. By default, `out`.
        out: String,
        /// More files with enums, structs, unions, tables, rules and graphs.
        include: Many<String>,
        /// Each enum's members: a list, or a mapping that fixes their numbers.
        enums: Named<EnumSyntax>,
        /// Groups of fields that tables nest.
        structs: Named<Struct>,
        /// Values that are one of several structs.
        unions: Named<Union>,
        /// The tables.
        tables: Named<Table>,
        /// Rules over the whole project.
        rules: Named<RuleSyntax>,
        /// Graphs that span tables.
        graphs: Named<Graph>,
        /// Known failures to pass over.
        waive: Vec<Waiver>,
        /// Codes of warnings to turn off everywhere.
        allow: Many<String>,
        /// The gameplay tags: ini or YAML files that list them, tags themselves, or a table's field.
        tags: Many<Either<String, TagField>>,
        /// Where `asset` paths are looked for.
        assets: Assets,
        /// What a `condition` may read.
        variables: Named<FieldSyntax>,
        /// The parts that ship as packs of their own.
        chunks: Named<Chunk>,
        /// The languages.
        locales: Locales,
        /// The platforms and servers to build for.
        targets: Named<Target>,
        /// The code to generate.
        codegen: Codegen,
        /// Events and variants, which change, add and remove rows when they are turned on.
        layers: Named<Layer>,
        /// What mods may change, and what their kit holds.
        mods: Mods,
        /// This folder is a mod.
        r#mod: Mod,
        /// In a kit: the id of the shipped schema and formulas that it describes.
        kit: String,
    }

    /// An enum's member.
    Member {
        /// Its fixed number.
        value: i32,
        /// Goes into generated code.
        doc: String,
        /// Earlier names, oldest first.
        was: Many<String>,
    }

    /// A group of fields.
    Struct {
        /// Its fields.
        fields: Named<FieldSyntax>,
        /// A list may give its fields in order, as in `["toast", 1]`.
        positional: bool,
        /// One value may give its fields in order, with this between them, as in `1,2,3`.
        separator: String,
        /// The field that a plain value stands for.
        short: String,
        /// What an undeclared member gets: `warn`, `error` or `ignore`. By default, as its table says.
        unknown: String,
        /// Rules that hold for every value of it.
        rules: Named<RuleSyntax>,
        /// Goes into generated code.
        doc: String,
        /// Earlier names, oldest first.
        was: Many<String>,
    }

    /// A value that is one of several structs.
    Union {
        /// The member that picks the variant. By default, `type`.
        tag: String,
        /// Each variant's struct: its name, or the struct itself.
        variants: Named<Either<String, Struct>>,
        /// Goes into generated code.
        doc: String,
        /// Earlier names, oldest first.
        was: Many<String>,
    }

    /// A field with options.
    Field {
        /// Its type, such as `u16`, `list<Drop>` or `ref<items>?`.
        r#type: String,
        /// Goes into generated code.
        doc: String,
        /// The value where a source gives none.
        default: Any,
        /// A formula that gives the value, such as `self.damage * self.rate`.
        compute: String,
        /// A value in a source wins over the formula's.
        overridable: bool,
        /// The formula is meant to read what some of the field's targets do not get.
        reveals: bool,
        /// On a number: what each unit is worth, as in `{ g: 1, kg: 1000 }`.
        units: Named<f64>,
        /// What parts a list's elements, or a map's keys and values, in one value.
        separator: String,
        /// The least value; on a list, for each element.
        min: Any,
        /// The greatest value; on a list, for each element.
        max: Any,
        /// The only value; on a list, for each element.
        r#const: Any,
        /// A regular expression that matches the whole value.
        pattern: String,
        /// The fewest elements, or characters of a string.
        min_len: u32,
        /// The most elements, or characters of a string.
        max_len: u32,
        /// No two rows share a value.
        unique: bool,
        /// The game can find rows by this field.
        index: bool,
        /// On a list of structs or unions: the member that names an element.
        key: String,
        /// On a list of structs or unions: the members that may not repeat.
        unique_by: Many<String>,
        /// The source's names for the field, or `$stem`, `$dir`, `$path`, `$numbered` or `$parent.name`.
        from: Many<String>,
        /// The value is an object: read this member of it.
        via: String,
        /// On a reference or asset: patterns for keys that live outside the project.
        external: Many<String>,
        /// On a curve: `linear`, `constant` or `cubic`.
        interpolation: String,
        /// Earlier names, oldest first.
        was: Many<String>,
        /// The groups that it ships to.
        only: Many<String>,
        /// On a variable: its value in a new game. The story then owns it, and it is proved.
        start: Any,
        /// On a variable: the game writes it too.
        game: bool,
        /// On a variable: what a story gives it is kept within `min` and `max`.
        clamp: bool,
        /// Codes of warnings to turn off for this field.
        allow: Many<String>,
    }

    /// A table, or a template for one.
    Table {
        /// The files that hold the rows.
        source: SourceSyntax,
        /// The field, or fields, that name a row.
        key: Many<String>,
        /// The field that lists a row's earlier keys, so that saves and lookups follow a rename.
        aliases: String,
        /// Generated code gets a constant for each key.
        constants: bool,
        /// The fields. With `extends`, a dotted name reaches into the template's structs.
        fields: Named<FieldSyntax>,
        /// The table has exactly one row.
        single: bool,
        /// The fewest rows. By default, 1.
        min_rows: u32,
        /// The most rows.
        max_rows: u32,
        /// What an undeclared column or member gets: `warn`, `error` or `ignore`.
        unknown: String,
        /// The members that name a row's parents, mark abstract rows and change what is inherited.
        inherit: Inherit,
        /// A template to start from: `std/...`, or a file.
        extends: String,
        /// Values for the template's `params`.
        with: Named<Any>,
        /// In a template: its thresholds and lists, with their defaults.
        params: Named<Any>,
        /// In a template: more settings for each of its `params` that is true.
        when: Named<Any>,
        /// Enums for this table alone. They replace the template's by name.
        enums: Named<EnumSyntax>,
        /// Structs for this table alone.
        structs: Named<Struct>,
        /// Unions for this table alone.
        unions: Named<Union>,
        /// `true`, or an expression that picks the rows that something must refer to.
        referenced: Either<bool, String>,
        /// In a story: an expression that picks the nodes that a conversation may start at.
        entry: Either<bool, String>,
        /// In a story: the game's commands, each with its arguments.
        commands: Named<Named<FieldSyntax>>,
        /// In a story: the game's functions.
        functions: Named<Function>,
        /// In a story: conditions that a player must always be able to make true.
        goals: Named<String>,
        /// Rules over the rows. `off` drops one of the template's.
        rules: Named<RuleSyntax>,
        /// Graphs over the rows, or inside each row.
        graphs: Named<Either<Either<String, bool>, Graph>>,
        /// The chunk that the rows ship in, or the field that names it.
        chunk: Either<String, ChunkField>,
        /// The groups that the table ships to.
        only: Many<String>,
        /// Goes into generated code.
        doc: String,
        /// Earlier names, oldest first.
        was: Many<String>,
        /// In a kit: the template that its rows are played as.
        plays: String,
        /// In a template: the version of the project language.
        datac: u32,
    }

    /// One of the game's functions.
    Function {
        /// Its arguments, in order.
        args: Named<FieldSyntax>,
        /// The type of its result. One with none is only for `<<call>>`.
        returns: FieldSyntax,
        /// What it does.
        doc: String,
    }

    /// How rows inherit.
    Inherit {
        /// The member that names a row's parents. By default, `parent`.
        parent: String,
        /// The member that marks a row as a template, or holds a template's key.
        r#abstract: String,
        /// The member with numbers to add to those that the row inherits.
        add: String,
        /// The member with factors for the numbers that the row inherits.
        multiply: String,
        /// The member with more for the lists, maps and flags that the row inherits.
        append: String,
        /// The member with what to take out of the lists, maps and flags that the row inherits.
        remove: String,
    }

    /// A chunk that each row names.
    ChunkField {
        /// The field that holds the chunk's name.
        from: String,
    }

    /// A file or glob with options.
    Source {
        /// A path or a glob.
        path: String,
        /// In place of a file: fields, each with a list of values. There is a row for every combination.
        generate: Named<Either<String, Vec<Any>>>,
        /// With `generate`: the lists are meant to read what some of the table's targets do not get.
        reveals: bool,
        /// `csv`, `tsv`, `json`, `jsonl`, `yaml`, `yarn`, `xlsx`, `xls` or `ods`. By default, from the extension.
        format: String,
        /// The dotted path that the rows are under. `*` is each element of a list or value of a map.
        at: String,
        /// Only rows with these values.
        r#where: Named<Many<Any>>,
        /// A mapping is key → row.
        keyed: bool,
        /// The workbook's sheet.
        sheet: String,
        /// The header's row, from 1, or the rows of a header with sub-headings.
        header: Many<u32>,
        /// Rows to pass over below the header.
        skip: u32,
        /// Fields run down and rows run across.
        transpose: bool,
        /// A row with a blank key continues the lists of the row above.
        continued: bool,
        /// The text's encoding, such as `windows-1252`.
        encoding: String,
        /// What separates cells.
        delimiter: String,
        /// What separates a list's elements in a cell. By default, `|`.
        list_separator: String,
        /// The decimal mark: `.` or `,`.
        decimal: String,
        /// `dmy`, `mdy` or `ymd`.
        date_order: String,
        /// `unreal`, for Unreal's exports.
        dialect: String,
        /// The chunk that these rows ship in.
        chunk: String,
        /// What starts a row of a grid that is to be passed over, such as `"#"`.
        comments: Many<String>,
        /// In a layer or a mod: a row takes the place of the one with its key, whole.
        replace: bool,
        /// In a layer or a mod: an entry with this member removes the rows that the member names.
        remove: String,
        /// Codes of warnings to turn off for these files.
        allow: Many<String>,
    }

    /// A rule.
    Rule {
        /// An expression that must be true.
        check: String,
        /// What to say when it is not. `{...}` holds an expression.
        message: String,
        /// How to mend it.
        help: String,
        /// `error` or `warning`.
        level: String,
        /// Names, each with a list: the rule runs once for every element.
        r#for: Named<Either<String, Vec<Any>>>,
        /// `sources`, or `target` to run on what each target ships.
        scope: String,
        /// Why the rule exists.
        doc: String,
    }

    /// A graph and its invariants.
    Graph {
        /// The keyed list in each row that holds the nodes. By default, the rows are the nodes.
        nodes: String,
        /// Paths to the references that are its edges.
        edges: Many<Either<String, Edge>>,
        /// The field that holds the first node, or an expression that picks the first rows.
        start: Either<String, Named<String>>,
        /// An expression that picks the ends. By default, the nodes with no edge out.
        end: Either<String, Named<String>>,
        /// Any of `acyclic`, `forest`, `reachable`, `closed` and `terminates`.
        require: Many<String>,
        /// `error` or `warning`.
        level: String,
        /// Why the graph is checked.
        doc: String,
    }

    /// An edge with options.
    Edge {
        /// The path to the reference.
        path: String,
        /// An expression that says when a player may be unable to take the edge.
        optional: Either<bool, String>,
    }

    /// One known failure.
    Waiver {
        /// The name of a rule or a graph, or `unused-row`.
        rule: String,
        /// The table that it fails in.
        table: String,
        /// The key of the row that it fails on.
        row: Many<String>,
        /// Why it is accepted.
        reason: String,
    }

    /// Tags that a table's rows declare.
    TagField {
        /// The table.
        table: String,
        /// Its field of strings.
        field: String,
    }

    /// Where assets are looked for.
    Assets {
        /// Folders on disk, by the path that they are mounted at.
        mounts: Named<Either<String, Mount>>,
        /// Files that list assets kept elsewhere, one on a line.
        list: Many<String>,
        /// The table of text stand-ins.
        table: Either<String, AssetTable>,
        /// Each kind of asset, with globs for the names of its files.
        kinds: Named<Many<String>>,
    }

    /// A folder of assets.
    Mount {
        /// The folder.
        path: String,
        /// The chunk that its assets ship with.
        chunk: String,
        /// The groups that its assets ship to.
        only: Many<String>,
    }

    /// A table of text stand-ins.
    AssetTable {
        /// The table.
        name: String,
        /// The field that holds an asset's kind. By default, `asset_type`.
        kind: String,
    }

    /// A part of the data that ships as a pack of its own.
    Chunk {
        /// The chunks that it refers into. Every chunk needs `base`.
        needs: Many<String>,
        /// `first` (the default) or `streamed`.
        install: String,
        /// `false` for data that is checked and never shipped.
        ship: bool,
        /// A target that is without the chunk gets no name that only the chunk uses.
        secret: bool,
    }

    /// The languages.
    Locales {
        /// The language that the sources are in.
        source: String,
        /// Every language.
        all: Many<String>,
        /// The PO files, with `{locale}` for the language. By default, `loc/{locale}.po`.
        files: String,
        /// For a language, those to try where it has no translation.
        fallback: Named<Many<String>>,
        /// How texts write placeholders: `printf`, `dotnet`, `fmt`, `icu`, `unreal` or `none`. By default, as each looks.
        syntax: String,
    }

    /// A platform or a server.
    Target {
        /// It gets what has `only` with one of these groups.
        groups: Many<String>,
        /// Just these chunks.
        chunks: Many<String>,
        /// All chunks but these.
        without: Many<String>,
        /// Just these languages.
        locales: Many<String>,
        /// The most that its packs may take, such as `8MiB`.
        budget: Either<u64, String>,
        /// For a table, files with some fields of some rows.
        overrides: Named<SourceSyntax>,
    }

    /// An event or a variant.
    Layer {
        /// For a table, files with rows to change or add.
        tables: Named<SourceSyntax>,
        /// For a table, the keys of rows to remove.
        remove: Named<Many<Any>>,
        /// The layers that it lies on top of.
        needs: Many<String>,
        /// The layers that it is never on together with.
        excludes: Many<String>,
        /// What it is for.
        doc: String,
    }

    /// A layer that is made against a shipped game.
    Mod {
        /// The game's name.
        of: String,
        /// The folder of the game's kit, for editors.
        kit: String,
        /// For a table, files with rows to change or add.
        tables: Named<SourceSyntax>,
        /// For a table, the keys of rows to remove.
        remove: Named<Many<Any>>,
        /// The mods that it lies on top of.
        needs: Many<String>,
        /// The mods that it cannot be linked with.
        excludes: Many<String>,
        /// The PO files for its text, with `{locale}` for the language. By default, `loc/{locale}.po`.
        translations: String,
        /// Files that list the assets that it brings, one on a line.
        assets: Many<String>,
        /// What it does.
        doc: String,
    }

    /// What mods get.
    Mods {
        /// Only these tables can be modded: all of one with `true`, or else just the fields listed.
        tables: Either<Many<String>, Named<Either<bool, Many<String>>>>,
        /// The kit holds the abstract rows that shipped rows inherit from, so that mods can too.
        templates: bool,
    }

    /// Where generated code goes. `{target}` stands for a target's name.
    Codegen {
        /// A Rust module.
        rust: String,
        /// A C++17 header.
        cpp: String,
        /// A C# file.
        csharp: String,
        /// A gameplay-tag ini file, or with `{chunk}` one for each chunk.
        unreal_tags: String,
    }
}
