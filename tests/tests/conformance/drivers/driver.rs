//! The conformance driver for generated Rust. `../mod.rs` describes its commands and its output.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::{self, Write};
use std::ops::Bound;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use datac_loader::typed::{Flags, Linked, List, Soft, Stored};
use datac_loader::*;
use game::*;

mod game {
    include!(env!("GENERATED"));
}

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Prints, or with a digest only hashes.
#[derive(Default)]
struct Out {
    digest: Option<u32>,
    depth: usize,
}

impl Write for Out {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        match &mut self.digest {
            Some(digest) => {
                text.bytes().for_each(|byte| *digest = digest.wrapping_mul(31).wrapping_add(byte.into()))
            }
            None => print!("{text}"),
        }
        Ok(())
    }
}

impl Out {
    fn word(&mut self, word: impl fmt::Display) {
        write!(self, " {word}").unwrap();
    }

    fn line(&mut self, label: &str, values: &[&dyn Show]) {
        self.write_str(label).unwrap();
        values.iter().for_each(|value| value.show(self));
        self.write_str("\n").unwrap();
    }

    /// Damaged offsets can form a loop, so the depth is capped.
    fn group(&mut self, values: &[&dyn Show]) {
        self.word("{");
        self.depth += 1;
        if self.depth < 5 {
            values.iter().for_each(|value| value.show(self));
        }
        self.depth -= 1;
        self.word("}");
    }

    fn reference(&mut self, key: &[&dyn Show]) {
        self.word("@");
        key.iter().for_each(|part| part.show(self));
        self.word("+");
    }

    fn outcome(&mut self, result: Result<(), Error>) {
        match result {
            Ok(()) => writeln!(self, "ok"),
            Err(Error::Missing { name, .. }) => writeln!(self, "Missing {name}"),
            Err(Error::Changed { name, .. }) => writeln!(self, "Changed {name}"),
            Err(error) => writeln!(self, "{error:?}"),
        }
        .unwrap();
    }
}

trait Show {
    fn show(&self, out: &mut Out);
}

macro_rules! show {
    ($($($ty:ty),+ => |$value:ident, $out:ident| $body:expr;)*) => {$($(
        impl Show for $ty {
            fn show(&self, $out: &mut Out) {
                let $value = *self;
                $body
            }
        }
    )+)*};
}

/// C# holds times in the platform's types, which clamp what only damage produces.
const MOST_MICROS: i64 = 60_000_000_000_000_000;

show! {
    i8, i16, i32, i64, u8, u16, u32, u64, usize => |value, out| out.word(value);
    bool => |value, out| out.word(u8::from(value));
    f32 => |value, out| f64::from(value).show(out);
    f64 => |value, out| if value.is_nan() { out.word("nan") } else { out.word(format_args!("x{:x}", value.to_bits())) };
    &str => |value, out| out.word(format_args!("\"{value}\""));
    Fixed => |value, out| out.word(value.to_bits());
    Time, Duration => |value, out| out.word(value.as_micros().clamp(-MOST_MICROS, MOST_MICROS));
    DateTime => |value, out| out.word(value.unix_micros().clamp(-MOST_MICROS, MOST_MICROS));
    Date => |value, out| out.word(value.unix_days().clamp(-719_162, 2_932_896));
    Text<'_> => |value, out| out.group(&[&value.as_str(), &value.source()]);
    Tag<'_> => |value, out| out.group(&[&value.as_str(), &value.is_under("stealth.detection")]);
    Flags<Element> => |value, out| out.word(value.bits());
    Rarity, Element, Grade => |value, out| out.word(format_args!("#{}", value.name()));
    Curve<'_> => |curve, out| {
        out.word(curve.interpolation() as u8);
        out.word(curve.points().len());
        curve.points().take(8).for_each(|point| point.show(out));
        (-1..12).for_each(|step| curve.at(f64::from(step) * 0.28125).show(out));
    };
    Condition<'_> => |condition, out| {
        condition.source().show(out);
        match condition.holds(&State) {
            Ok(holds) => out.word(if holds { "Holds" } else { "Fails" }),
            Err(error) => out.word(format_args!("{error:?}")),
        }
    };
    Stats<'_> => |stats, out| out.group(&[&stats.hp(), &stats.speed()]);
    Heal<'_> => |heal, out| out.group(&[&heal.amount()]);
    Tree<'_> => |tree, out| out.group(&[&tree.label(), &tree.children(), &tree.spare()]);
    Node<'_> => |node, out| out.group(&[&node.id(), &node.next().map(Node::id), &Each(node.exits().iter().map(Node::id))]);
    Effect<'_> => |effect, out| match effect {
        Effect::Heal(heal) => out.group(&[&"heal", &heal.amount()]),
        Effect::Spawn(spawn) => out.group(&[&"spawn", &spawn.item()]),
        Effect::Nothing(_) => out.group(&[&"nothing"]),
        Effect::Unrecognized => out.word("unrecognized"),
    };
    ItemsRow<'_>, SpellsRow<'_> => |row, out| out.reference(&[&row.id()]);
    LevelsRow<'_> => |row, out| out.reference(&[&row.number()]);
    PricesRow<'_> => |row, out| out.reference(&[&row.item().id(), &row.level().number(), &row.rarity().number()]);
    ItemsOrSpells<'_> => |row, out| match row {
        ItemsOrSpells::Items(item) => item.show(out),
        ItemsOrSpells::Spells(spell) => spell.show(out),
    };
}

impl<T: Show> Show for Option<T> {
    fn show(&self, out: &mut Out) {
        match self {
            Some(value) => value.show(out),
            None => out.word("-"),
        }
    }
}

impl<K: Show, V: Show> Show for (K, V) {
    fn show(&self, out: &mut Out) {
        self.0.show(out);
        self.1.show(out);
    }
}

impl<'a, T: Stored<'a, Value: Show>> Show for List<'a, T> {
    fn show(&self, out: &mut Out) {
        Each(self.iter()).show(out);
    }
}

impl<'a, T: Linked<'a>> Show for Soft<'a, T> {
    fn show(&self, out: &mut Out) {
        let Some(key) = self.key().parts().next() else { return out.word("-") };
        out.word("@");
        key.as_str().unwrap_or_default().show(out);
        out.word(if self.get().is_some() { "+" } else { "!" });
    }
}

/// The first few values of a sequence.
struct Each<I>(I);

impl<I: Iterator<Item: Show> + Clone> Show for Each<I> {
    fn show(&self, out: &mut Out) {
        out.word("[");
        self.0.clone().take(12).for_each(|value| value.show(out));
        out.word("]");
    }
}

struct State;

impl Variables for State {
    fn get(&self, name: &str, key: Option<Variable<'_>>) -> Option<Variable<'_>> {
        Some(match name {
            variables::GOLD => Variable::Int(12),
            variables::LUCK => Variable::Float(0.1f32.into()),
            variables::DEPTH => Variable::Fixed(Fixed::from_bits(3 << 31)),
            variables::MET => Variable::Bool(true),
            variables::BEST => Rarity::Epic.into(),
            variables::OWNED => Variable::Int(if key == Some(Variable::Str("épée")) { 2 } else { 1 }),
            _ => return None,
        })
    }
}

macro_rules! rows {
    ($out:ident, $rows:expr, $label:literal: $($field:ident)*) => {
        $rows.into_iter().for_each(|row| $out.line($label, &[$(&row.$field()),*]))
    };
}

fn rows(data: &Data, out: &mut Out) {
    rows!(out, data.scalars(), "scalars": id flag tiny short_one medium large byte word dword single precise exact
        at lasts day instant maybe);
    rows!(out, data.items(), "items": id name rarity level weight base sequel stats bonus elements effects hidden);
    rows!(out, data.spells(), "spells": id cost);
    rows!(out, data.levels(), "levels": number xp);
    rows!(out, data.prices(), "prices": item level rarity price);
    rows!(out, data.shapes(), "shapes": grid gaps by_name by_number by_rarity by_item by_tag tree rewards rumour
        price effect sense icon reads extra);
    rows!(out, data.curves(), "curves": linear steps smooth);
    rows!(out, data.gates(), "gates": when);
    for row in data.dialogues() {
        out.line("dialogues", &[&row.id(), &row.start().id(), &row.nodes()]);
    }
    rows!(out, [data.settings()], "settings": title lives);
    rows!(out, data.dlc_settings(), "dlc_settings": title lives);
    for row in data.open_() {
        let (own, check) = (row.self_().option(), row.check().data());
        out.write_str("open").unwrap();
        (row.class(), row.type_()).show(out);
        out.group(&[&own]);
        (row.max(), row.max_range()).show(out);
        out.group(&[&check]);
        out.line(
            "",
            &[
                &row.handle_(),
                &row.to_string(),
                &row.open_row(),
                &row.hit_points_2(),
                &row.hit_points(),
                &row.n3d(),
                &row.u653b_u6483(),
            ],
        );
    }
    rows!(out, [data.tuning()], "tuning": kept flag count ratio step wait label blurb tier immune note sense unset none);
}

fn queries(data: &Data, out: &mut Out) {
    let (items, scalars) = (data.items(), data.scalars());
    out.line("size", &[&items.len(), &items.row(0), &items.row(3), &items.row(99)]);
    for key in ["sword", "épée", "a_key_of_more_than_sixteen_bytes", "laser", "x", "railgun", "Sword", ""] {
        out.line("get", &[&key, &items.get(key).map(ItemsRow::level)]);
    }
    for key in [-2, -1, 1, 2] {
        out.line("dense", &[&key, &data.levels().get(key).map(LevelsRow::xp)]);
    }
    out.line("wide", &[&scalars.get(u64::MAX).map(ScalarsRow::tiny), &scalars.get(1).map(ScalarsRow::tiny)]);
    let price = |level| data.prices().get("épée", level, Rarity::Epic);
    out.line("composite", &[&price(1).map(PricesRow::price), &price(0).map(PricesRow::price)]);

    out.line("rare", &[&Each(items.by_rarity(Rarity::Rare))]);
    out.line("level 5", &[&Each(items.by_level(5))]);
    out.line("level 5..=7", &[&Each(items.by_level_range(5..=7))]);
    out.line("level 5..7", &[&Each(items.by_level_range(5..7))]);
    out.line("level above 5", &[&Each(items.by_level_range((Bound::Excluded(5), Bound::Unbounded)))]);
    out.line("weight ..=2.5", &[&Each(items.by_weight_range(..=2.5))]);
    out.line("id l..t", &[&Each(items.by_id_range("l".."t"))]);
    out.line("based on sword", &[&Each(items.by_base("sword"))]);
    out.line("id from 7", &[&Each(scalars.by_id_range(7..).map(ScalarsRow::tiny))]);
    out.line("large ..0", &[&Each(scalars.by_large_range(..0).map(ScalarsRow::tiny))]);
    out.line("leap day", &[&Each(scalars.by_day(Date::from_unix_days(19_782)).map(ScalarsRow::tiny))]);
    out.line("priced", &[&Each(data.shapes().by_price("sword", 1, Rarity::Epic).map(ShapesRow::reads))]);
    let open = data.open_();
    out.line(
        "awkward",
        &[
            &Each(open.by_type(Grade::U706b).map(OpenRow::class)),
            &Each(open.by_max_range(3).map(OpenRow::class)),
            &Each(open.by_max_range_2(..1).map(OpenRow::class)),
        ],
    );

    for row in items.iter().take(8) {
        let key = u64::from_le_bytes(row.handle().to_bytes()[8..].try_into().unwrap());
        out.line("handle", &[&key, &items.resolve(row.handle()), &data.spells().resolve(row.handle())]);
        out.line("same", &[&(row.base() == items.row(0)), &row.elements().contains(Element::Void)]);
    }
    out.line(
        "handles",
        &[
            &price(1).and_then(|row| data.prices().resolve(row.handle())),
            &data.levels().row(0).and_then(|row| data.levels().resolve(row.handle())),
        ],
    );
    for row in data.shapes().iter().take(8) {
        out.line(
            "find",
            &[
                &row.by_name().find("two"),
                &row.by_name().find("three"),
                &row.by_number().find(-1),
                &row.by_rarity().find(Rarity::Epic),
                &row.by_item().find("sword"),
                &row.by_tag().find("Stealth.Detector"),
            ],
        );
        let spell = |reward| matches!(reward, ItemsOrSpells::Spells(_));
        out.line(
            "which",
            &[
                &Each(row.rewards().iter().map(spell)),
                &row.rumour().and_then(Soft::get).map(|found| matches!(found, SpellsOrItems::Spells(_))),
            ],
        );
    }
    for row in data.dialogues().iter().take(8) {
        out.line("walk", &[&row.start().next(), &(row.start().exits().get(0) == Some(row.start()))]);
    }
}

fn constants(data: &Data, out: &mut Out) {
    use Grade::*;
    let grades =
        [APlus, AMinus, N2d, Grosse, U706b, Self_, None, Unrecognized_, FireRate2, FireRate, PI, SayHi];
    out.line("grades", &[&Each(grades.into_iter())]);
    out.line(
        "exact -1..=0",
        &[&Each(data.scalars().by_exact_range(-Fixed::ONE..=Fixed::ZERO).map(ScalarsRow::tiny))],
    );
    out.line("first names", &[&Rarity::Epic.first_name(), &Rarity::Rare.first_name(), &variables::GOLD]);
    let sense = data.shapes().row(0).map(ShapesRow::sense);
    out.line(
        "parent",
        &[&sense.and_then(Tag::parent), &data.shapes().row(1).and_then(|row| row.sense().parent())],
    );
    for row in data.scalars() {
        let (year, month, day) = row.day().year_month_day();
        out.line("calendar", &[&year, &month, &day, &row.instant().date(), &row.instant().time()]);
    }
}

fn arithmetic(out: &mut Out) {
    let mut state = 1u64;
    let mut numbers = vec![0, 1, -1, 1 << 32, -1 << 32, i64::MAX, i64::MIN, 1 << 31, -1 << 47, 1 << 48];
    for shift in 0..60 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        numbers.push(state as i64 >> shift);
    }
    for a in numbers.iter().copied().map(Fixed::from_bits) {
        for b in numbers.iter().copied().map(Fixed::from_bits) {
            out.line(
                "fixed",
                &[
                    &(a + b),
                    &(a - b),
                    &(a * b),
                    &(a / b),
                    &a.checked_mul(b),
                    &a.checked_div(b),
                    &-a,
                    &a.floor(),
                    &(a < b),
                ],
            );
        }
    }
}

fn digest(packs: &[Vec<u8>]) -> u32 {
    let out = &mut Out { digest: Some(0), depth: 0 };
    match Data::open(&packs[0]) {
        Ok(mut data) => {
            packs[1..].iter().for_each(|pack| out.outcome(data.mount(pack)));
            rows(&data, out);
            queries(&data, out);
        }
        Err(error) => out.outcome(Err(error)),
    }
    out.digest.unwrap()
}

fn damage(mut packs: Vec<Vec<u8>>, step: usize, out: &mut Out) {
    for pack in 0..packs.len() {
        for at in (0..packs[pack].len()).step_by(step) {
            let mask = [0x01, 0x08, 0x80, 0xff, 0x20][at % 5];
            packs[pack][at] ^= mask;
            out.line("altered", &[&pack, &at, &digest(&packs)]);
            packs[pack][at] ^= mask;
        }
    }
    while packs[0].pop().is_some() {
        if packs[0].len() < 200 {
            out.line("cut", &[&packs[0].len(), &digest(&packs)]);
        }
    }
}

fn main() {
    let read = |path: Option<String>| std::fs::read(path.unwrap()).unwrap();
    let (mut arguments, out) = (std::env::args().skip(1), &mut Out::default());
    let mut data = None;
    while let Some(command) = arguments.next() {
        match command.as_str() {
            "open" => {
                out.outcome(Data::open(read(arguments.next()).leak()).map(|opened| data = Some(opened)))
            }
            "mount" => out.outcome(data.as_mut().unwrap().mount(read(arguments.next()).leak())),
            "unmount" => out.outcome(data.as_mut().unwrap().unmount(&arguments.next().unwrap())),
            "source" => data.as_mut().unwrap().unmount_languages(),
            "check" => {
                let (set, pack) = (read(arguments.next()), read(arguments.next()));
                out.outcome(PackSet::open(&set).and_then(|set| set.check(Pack::open(&pack)?)));
            }
            "rows" => rows(data.as_ref().unwrap(), out),
            "queries" => queries(data.as_ref().unwrap(), out),
            "constants" => constants(data.as_ref().unwrap(), out),
            "arithmetic" => arithmetic(out),
            "damage" => {
                let step = arguments.next().unwrap().parse().unwrap();
                damage(arguments.by_ref().map(Some).map(read).collect(), step, out);
            }
            "allocations" => {
                let packs: Vec<_> = arguments.by_ref().map(Some).map(read).collect();
                let before = ALLOCATIONS.load(Relaxed);
                let digest = digest(&packs);
                out.line("allocations", &[&(ALLOCATIONS.load(Relaxed) - before), &digest]);
            }
            _ => panic!("unknown command {command}"),
        }
    }
}
