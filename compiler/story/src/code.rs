//! Writes the code that the runners play. Each node's stands alone, so that an edit changes few bytes.

use datac_loader::format::name_id;
use datac_loader::format::story::{self as op, NODE_ENTRY_SIZE, NOWHERE};
use foldhash::{HashMap, HashSet};

use crate::model::{Choice, Chooser, Expr, Op, Step, StepId, Story, Value, VariableId};

/// What a game knows a variable or a function by.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Name {
    pub name: String,
    pub key: Option<String>,
    pub has_number_key: bool,
    /// One of [`op::ty`].
    pub ty: u8,
    /// For a function, one of [`op::chance`].
    pub chance: u8,
}

/// What a step, or an arm of one, has besides its logic.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Words {
    /// Tells it from the node's others, through edits to those.
    pub identity: String,
    /// One of [`op::say`]. A call has none.
    pub kind: Option<u8>,
    pub id: String,
    pub tags: String,
    pub speaker: String,
    pub text: String,
    pub placeholders: Vec<String>,
    /// In a group: how many conditions it has.
    pub complexity: u32,
}

pub struct Source<'a> {
    pub story: &'a Story,
    pub names: &'a [Name],
    /// By step, and for a choice by arm.
    pub words: &'a dyn Fn(StepId, usize) -> &'a Words,
    /// What its translations are found by.
    pub text_id: &'a dyn Fn(StepId, usize) -> u64,
    /// The variable that counts how often each member of a group has played.
    pub seen: &'a str,
}

/// Each node's code, with its title.
pub fn section(mut nodes: Vec<(&str, Vec<u8>)>) -> Vec<u8> {
    nodes.sort_by_cached_key(|node| name_id(node.0));
    let (mut bytes, mut offset) = (Bytes::default(), 4 + nodes.len() * NODE_ENTRY_SIZE);
    bytes.u32(nodes.len() as u32);
    for (title, code) in &nodes {
        bytes.u64(name_id(title)).u32(offset as u32).u32(code.len() as u32);
        offset += code.len();
    }
    nodes.iter().for_each(|node| bytes.0.extend(&node.1));
    bytes.0
}

/// `visits` is the variable that counts them. It is empty if none does.
pub fn node(source: &Source<'_>, position: usize, visits: &str) -> Vec<u8> {
    let node = &source.story.nodes[position];
    let mut writer = Writer { source, out: Bytes::default(), offsets: Vec::new(), places: Vec::new() };
    let mut starts = Vec::new();
    for step in node.steps.clone() {
        starts.push(writer.here());
        writer.step(step);
    }
    for &(at, step) in &writer.offsets {
        writer.out.put(at, starts[(step - node.steps.start) as usize]);
    }
    let mut header = Bytes::default();
    header.str(&source.story.texts[node.title as usize]).str(visits).u32(writer.places.len() as u32);
    writer.hashed_places().into_iter().for_each(|(hash, offset)| _ = header.u32(hash).u32(offset));
    [header.0, writer.out.0].concat()
}

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn byte(&mut self, byte: u8) -> &mut Self {
        self.0.push(byte);
        self
    }

    fn u32(&mut self, number: u32) -> &mut Self {
        self.0.extend(number.to_le_bytes());
        self
    }

    fn u64(&mut self, number: u64) -> &mut Self {
        self.0.extend(number.to_le_bytes());
        self
    }

    fn str(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.u32(text.as_ref().len() as u32).0.extend(text.as_ref());
        self
    }

    fn put(&mut self, at: u32, number: u32) {
        self.0[at as usize..][..4].copy_from_slice(&number.to_le_bytes());
    }
}

/// Where a saved conversation may rest.
struct Place {
    identity: String,
    /// Where its hash goes.
    at: u32,
    resumes: u32,
}

struct Writer<'w, 'a> {
    source: &'w Source<'a>,
    out: Bytes,
    /// Where each offset of a step goes.
    offsets: Vec<(u32, StepId)>,
    places: Vec<Place>,
}

impl Writer<'_, '_> {
    fn here(&self) -> u32 {
        self.out.0.len() as u32
    }

    fn offset(&mut self, step: Option<StepId>) {
        self.offsets.extend(step.map(|step| (self.here(), step)));
        self.out.u32(NOWHERE);
    }

    /// Steps that are alike go by their order and their number, so that adding another loses them all.
    fn hashed_places(&mut self) -> Vec<(u32, u32)> {
        let (mut alike, mut taken, mut hashed) =
            (HashMap::<&str, (usize, usize)>::default(), HashSet::default(), Vec::new());
        self.places.iter().for_each(|place| alike.entry(&place.identity).or_default().1 += 1);
        for place in &self.places {
            let (order, count) = alike.entry(&place.identity).or_default();
            *order += 1;
            let mut hash = name_id(&format!("{}/{order}/{count}", place.identity)) as u32;
            while hash == 0 || !taken.insert(hash) {
                hash = hash.wrapping_add(1);
            }
            self.out.put(place.at, hash);
            hashed.push((hash, place.resumes));
        }
        hashed.sort_unstable();
        hashed
    }

    fn step(&mut self, step: StepId) {
        let (story, words) = (self.source.story, (self.source.words)(step, 0));
        match &story.steps[step as usize] {
            Step::Show { values, .. } if words.kind.is_none() => {
                values.iter().for_each(|call| self.expression(call))
            }
            Step::Show { values, .. } => {
                let at = self.say(step, 0, values);
                self.places.push(Place { identity: words.identity.clone(), at, resumes: self.here() });
            }
            Step::Set { variable, value } => self.set(*variable, value),
            Step::Goto(to) if *to == step + 1 => {}
            Step::Goto(to) => self.goto(*to),
            Step::Choice(choice) => self.choice(step, choice),
            Step::Enter { is_detour, title, .. } => {
                self.expression(title);
                self.out.byte(if *is_detour { op::DETOUR } else { op::JUMP });
                if *is_detour {
                    self.places.push(Place {
                        identity: words.identity.clone(),
                        at: self.here(),
                        resumes: self.here() + 4,
                    });
                    self.out.u32(0);
                }
            }
            Step::Return => _ = self.out.byte(op::RETURN),
            Step::Stop => _ = self.out.byte(op::STOP),
        }
    }

    fn goto(&mut self, to: StepId) {
        self.out.byte(op::GOTO);
        self.offset(Some(to));
    }

    /// Gives where its place goes.
    fn say(&mut self, step: StepId, arm: usize, values: &[Expr]) -> u32 {
        let (words, mut placeholders) = ((self.source.words)(step, arm), Bytes::default());
        values.iter().for_each(|value| self.expression(value));
        words.placeholders.iter().for_each(|name| _ = placeholders.str(name));
        let at = self.out.byte(op::SAY).0.len() as u32;
        self.out.u32(0).byte(words.kind.unwrap_or_default()).u64((self.source.text_id)(step, arm));
        self.out.str(&words.id).str(&words.tags).str(&words.speaker).str(&words.text).str(placeholders.0);
        at
    }

    fn choice(&mut self, step: StepId, choice: &Choice) {
        let (start, words) = (self.here(), |arm| (self.source.words)(step, arm));
        if choice.chooser == Chooser::Interrupt {
            self.out.byte(op::INTERRUPT).u32(choice.arms.len() as u32);
        }
        for (position, arm) in choice.arms.iter().enumerate() {
            match choice.chooser {
                Chooser::Interrupt => {}
                _ if arm.when.is_empty() => self.value(Some(Value::Bool(true))),
                _ => self.expression(&arm.when),
            }
            match choice.chooser {
                Chooser::Condition => {
                    self.out.byte(op::UNLESS);
                    self.offset(choice.otherwise);
                    return if arm.to != step + 1 {
                        self.goto(arm.to)
                    };
                }
                Chooser::Player => _ = self.out.byte(op::OFFER),
                Chooser::Saliency => {
                    let Words { identity, tags, complexity, .. } = words(position);
                    self.out
                        .byte(op::CANDIDATE)
                        .str(self.source.seen)
                        .str(identity)
                        .str(tags)
                        .u32(*complexity);
                    self.offset(Some(arm.to));
                }
                Chooser::Interrupt => self.offset(Some(arm.to)),
            }
        }
        if choice.chooser != Chooser::Player {
            self.out.0.extend((choice.chooser == Chooser::Saliency).then_some(op::PICK));
            return choice.otherwise.into_iter().for_each(|to| self.goto(to));
        }
        let identity =
            String::from_iter((0..choice.arms.len()).map(|arm| format!("->{}", words(arm).identity)));
        let at = self.out.byte(op::OPTIONS).0.len() as u32;
        self.places.push(Place { identity, at, resumes: at });
        self.out.u32(0).u32(start);
        self.offset(choice.otherwise);
        let list = self.out.u32(choice.arms.len() as u32).0.len() as u32;
        for arm in &choice.arms {
            self.out.u32(NOWHERE);
            self.offset(Some(arm.to));
        }
        for (position, arm) in choice.arms.iter().enumerate() {
            self.out.put(list + 8 * position as u32, self.here());
            self.say(step, position, &arm.values);
        }
    }

    fn set(&mut self, variable: VariableId, value: &Expr) {
        let (declared, name) =
            (&self.source.story.variables[variable as usize], &self.source.names[variable as usize]);
        self.key(name);
        self.expression(value);
        for (bound, code) in [(declared.least, op::MAX), (declared.most, op::MIN)] {
            if declared.clamps && bound.is_some() {
                self.value(bound);
                self.out.byte(code);
            }
        }
        self.out.byte(op::STORE).str(&name.name).byte(name.ty);
    }

    fn key(&mut self, name: &Name) {
        match &name.key {
            Some(key) if name.has_number_key => self.value(key.parse().ok().map(Value::of)),
            Some(key) => _ = self.out.byte(op::STRING).str(key),
            None => self.value(None),
        }
    }

    fn value(&mut self, value: Option<Value>) {
        match value {
            Some(Value::Bool(value)) => self.out.byte(if value { op::TRUE } else { op::FALSE }),
            Some(Value::Number(bits)) => self.out.byte(op::NUMBER).u64(bits),
            Some(Value::Text(text)) => self.out.byte(op::STRING).str(&self.source.story.texts[text as usize]),
            _ => self.out.byte(op::NOTHING),
        };
    }

    fn expression(&mut self, expr: &Expr) {
        for &next in expr {
            match next {
                Op::Push(value) => self.value(Some(value)),
                Op::Apply(code) => _ = self.out.byte(code),
                Op::Load(variable) | Op::Entry(variable) => {
                    let name = &self.source.names[variable as usize];
                    if next == Op::Load(variable) {
                        self.key(name);
                    }
                    self.value(self.source.story.variables[variable as usize].start);
                    self.out.byte(op::LOAD).str(&name.name).byte(name.ty);
                }
                Op::Call { result, arguments } => {
                    let name = &self.source.names[result as usize];
                    self.out.byte(op::CALL).str(&name.name).byte(name.ty).byte(name.chance).byte(arguments);
                }
            }
        }
    }
}
