//! Which of a variable's values can make a difference, from how the story uses it.

use std::convert::Infallible;

use datac_loader::format::story as op;

use crate::model::{Expr, Kind, Op, Owner, Step, Story, Value, Variable, VariableId, fold};

/// No more values of one variable than this are tried in turn.
const MOST_VALUES: f64 = 2000.0;

#[derive(Default)]
pub(crate) struct Domain {
    /// The constants that it is compared with. Numbers are in order.
    thresholds: Vec<Value>,
    /// What steps add to it.
    steps: Vec<f64>,
    /// The constants that steps give it.
    given: Vec<f64>,
    /// It is used in some other way too, so each of its values may differ from the next.
    is_tangled: bool,
    /// The variables that its values come from.
    pub(crate) sources: Vec<VariableId>,
    /// The values to try, where the game chooses.
    pub(crate) samples: Vec<Value>,
    /// Every other value does as one of those does.
    pub(crate) is_complete: bool,
    pub(crate) cap: Option<Cap>,
}

/// Beyond these a counter is just "high" or "low", which an infinity stands for.
#[derive(Clone, Copy)]
pub(crate) struct Cap {
    low: f64,
    high: f64,
    /// How much further it is followed, if it can come back.
    margin: f64,
    /// Each of its values is a multiple of this.
    pub(crate) grain: f64,
}

impl Cap {
    pub(crate) fn bounds(self, reach: f64) -> (f64, f64) {
        (self.low - self.margin * reach, self.high + self.margin * reach)
    }
}

/// What a part of an expression is.
#[derive(Clone, Copy)]
enum Shape {
    Constant(Value),
    /// A variable and a number that is added to it.
    Shifted(VariableId, f64),
    Other,
}

struct Survey {
    domains: Vec<Domain>,
    /// The constants that meet anything tangled.
    loose: Vec<Value>,
}

pub(crate) fn of(story: &Story) -> Vec<Domain> {
    let mut survey =
        Survey { domains: story.variables.iter().map(|_| Domain::default()).collect(), loose: Vec::new() };
    let mut copies = Vec::new();
    story.goals.iter().for_each(|goal| _ = survey.shape(goal));
    for step in &story.steps {
        match step {
            &Step::Set { variable, ref value } => {
                let (shape, domain) = (survey.shape(value), &mut survey.domains[variable as usize]);
                domain.sources.extend(step.reads().filter(|&other| other != variable));
                match shape {
                    Shape::Constant(value) => domain.given.extend(value.number()),
                    Shape::Shifted(own, amount) if own == variable => domain.steps.push(amount),
                    Shape::Shifted(source, 0.0) => copies.push((variable as usize, source as usize)),
                    other => {
                        [Shape::Shifted(variable, 0.0), other].into_iter().for_each(|it| survey.tangle(it))
                    }
                }
            }
            Step::Enter { title, nodes, .. } => {
                let (title, titles) =
                    (survey.shape(title), nodes.iter().map(|&node| story.nodes[node as usize].title));
                titles.for_each(|text| survey.compare(title, Shape::Constant(Value::Text(text))));
            }
            _ => step.decisive().for_each(|when| _ = survey.shape(when)),
        }
    }
    story
        .nodes
        .iter()
        .filter_map(|node| node.visits)
        .for_each(|visits| survey.domains[visits as usize].steps.push(1.0));
    while copies.iter().filter(|&&(copy, source)| survey.share(story, copy, source)).count() > 0 {}
    in_order(&mut survey.loose);
    for (domain, variable) in survey.domains.iter_mut().zip(&story.variables) {
        domain.thresholds.extend(survey.loose.iter().filter(|_| domain.is_tangled).take(64));
        in_order(&mut domain.thresholds);
        domain.cap = domain.cap(variable);
        if matches!(variable.owner, Owner::Game | Owner::Call) {
            (domain.samples, domain.is_complete) = domain.samples(variable, story.texts.len() as u32);
        }
    }
    survey.domains
}

fn in_order(values: &mut Vec<Value>) {
    let rank = |value: &Value| {
        if let Value::Text(text) = value { (1, f64::from(*text)) } else { (0, value.number().unwrap_or(0.0)) }
    };
    values.retain(|value| !matches!(value, Value::Bool(_)));
    values.sort_by(|a, b| rank(a).0.cmp(&rank(b).0).then(rank(a).1.total_cmp(&rank(b).1)));
    values.dedup();
}

impl Survey {
    fn tangle(&mut self, shape: Shape) {
        match shape {
            Shape::Constant(value) => self.loose.push(value),
            Shape::Shifted(variable, _) => self.domains[variable as usize].is_tangled = true,
            Shape::Other => {}
        }
    }

    /// What tells a copy's values apart tells its source's apart too. False if that changes nothing.
    fn share(&mut self, story: &Story, copy: usize, source: usize) -> bool {
        let (to, from) = (&story.variables[copy], &story.variables[source]);
        let [ours, theirs] =
            self.domains.get_disjoint_mut([copy, source]).expect("a step to itself is no copy");
        let before = (ours.is_tangled, theirs.is_tangled, theirs.thresholds.len());
        let is_cut = to.kind == Kind::Number && to.is_whole && !from.is_whole;
        theirs.is_tangled |= ours.is_tangled || is_cut || !ours.steps.is_empty() || !theirs.steps.is_empty();
        ours.is_tangled |= theirs.is_tangled;
        for value in ours.thresholds.iter().copied().chain(to.least).chain(to.most) {
            theirs.thresholds.extend((!theirs.thresholds.contains(&value)).then_some(value));
        }
        before != (ours.is_tangled, theirs.is_tangled, theirs.thresholds.len())
    }

    fn compare(&mut self, left: Shape, right: Shape) {
        match (left, right) {
            (Shape::Shifted(variable, shift), Shape::Constant(value))
            | (Shape::Constant(value), Shape::Shifted(variable, shift)) => self.domains[variable as usize]
                .thresholds
                .push(value.number().map_or(value, |number| Value::of(number - shift))),
            (Shape::Constant(_), Shape::Constant(_)) => {}
            _ => [left, right].into_iter().for_each(|side| self.tangle(side)),
        }
    }

    fn shape(&mut self, expr: &Expr) -> Shape {
        let Ok(shape) = fold::<_, Infallible>(expr, |next, operands| {
            let number =
                |shape: Shape| if let Shape::Constant(value) = shape { value.number() } else { None };
            Ok(match (next, operands) {
                (Op::Push(value), _) => Shape::Constant(value),
                (Op::Load(variable) | Op::Entry(variable) | Op::Call { result: variable, .. }, _) => {
                    Shape::Shifted(variable, 0.0)
                }
                (Op::Apply(op::EQUAL..=op::GREATER_OR_EQUAL), &[left, right]) => {
                    self.compare(left, right);
                    Shape::Other
                }
                (
                    Op::Apply(op::ADD),
                    &[Shape::Shifted(variable, shift), other] | &[other, Shape::Shifted(variable, shift)],
                ) if let Some(amount) = number(other) => Shape::Shifted(variable, shift + amount),
                (Op::Apply(op::SUBTRACT), &[Shape::Shifted(variable, shift), other])
                    if let Some(amount) = number(other) =>
                {
                    Shape::Shifted(variable, shift - amount)
                }
                _ => {
                    operands.iter().for_each(|&operand| self.tangle(operand));
                    Shape::Other
                }
            })
        });
        shape.unwrap_or(Shape::Other)
    }
}

impl Domain {
    fn numbers(&self) -> impl Iterator<Item = f64> + Clone {
        self.thresholds.iter().filter_map(|value| value.number())
    }

    /// Values that meet every comparison alike are of one class. `None` where each may differ.
    pub(crate) fn class(&self, value: Value) -> Option<usize> {
        let number = value.number().filter(|_| !self.is_tangled)?;
        let below =
            self.thresholds.partition_point(|other| other.number().is_some_and(|other| other < number));
        Some(2 * below + usize::from(self.thresholds.get(below) == Some(&value)))
    }

    fn cap(&self, variable: &Variable) -> Option<Cap> {
        let ((least, most), longest) =
            (variable.bounds(), self.steps.iter().map(|step| step.abs()).reduce(f64::max)?);
        let turns = self.steps.iter().any(|&step| step > 0.0) && self.steps.iter().any(|&step| step < 0.0);
        let (start, bounds) =
            (variable.start.and_then(Value::number), [least, most].into_iter().filter(|it| it.is_finite()));
        let amounts = self
            .steps
            .iter()
            .chain(&self.given)
            .copied()
            .chain(start)
            .chain(bounds.clone().filter(|_| variable.clamps));
        let grain = amounts.fold(0.0, common_divisor);
        let grain = if variable.owner == Owner::Game { common_divisor(grain, 1.0) } else { grain };
        let is_exact_enough = turns && variable.clamps && (most - least) / grain <= MOST_VALUES;
        if self.is_tangled
            || is_exact_enough
            || turns
                && !(longest / grain <= MOST_VALUES && (variable.is_whole || variable.owner != Owner::Game))
        {
            return None;
        }
        let marks = self
            .numbers()
            .chain(start)
            .chain(self.given.iter().copied())
            .chain(bounds.filter(|_| variable.is_watched()));
        let (low, high) =
            (marks.clone().reduce(f64::min).unwrap_or(0.0), marks.reduce(f64::max).unwrap_or(0.0));
        Some(Cap { low, high, margin: if turns { 2.0 * longest } else { 0.0 }, grain })
    }

    /// `fresh` is a string that the story does not have.
    fn samples(&self, variable: &Variable, fresh: u32) -> (Vec<Value>, bool) {
        let (least, most) = variable.bounds();
        let every =
            |least: f64, most: f64| (0..=(most - least) as u32).map(move |step| least + f64::from(step));
        let is_plain = !self.is_tangled && self.steps.is_empty();
        let (numbers, is_complete): (Vec<f64>, bool) = match variable.kind {
            _ if !variable.members.is_empty() => return (variable.members.clone(), true),
            Kind::Bool => return (vec![Value::Bool(false), Value::Bool(true)], true),
            Kind::Text => {
                let known = self.thresholds.iter().copied().filter(|value| matches!(value, Value::Text(_)));
                return (
                    known.chain((fresh..=fresh + u32::from(self.is_tangled)).map(Value::Text)).collect(),
                    !self.is_tangled,
                );
            }
            Kind::Number if variable.is_whole && !is_plain && most - least <= MOST_VALUES => {
                (every(least, most).collect(), true)
            }
            Kind::Number => {
                let marks = self.numbers().chain([0.0, least, most]).filter(|mark| mark.is_finite());
                let span: f64 = self.steps.iter().map(|step| step.abs()).sum::<f64>() + 1.0;
                let (low, high) =
                    (self.numbers().fold(f64::MAX, f64::min), self.numbers().fold(f64::MIN, f64::max));
                let has_window = variable.is_whole
                    && !is_plain
                    && (0.0..=MOST_VALUES).contains(&(high - low + 2.0 * span));
                let window = has_window
                    .then(|| every((low - span).floor(), (high + span).ceil()))
                    .into_iter()
                    .flatten();
                let mut sorted = Vec::from_iter(marks.clone().filter(|mark| (least..=most).contains(mark)));
                sorted.sort_by(f64::total_cmp);
                let between = sorted.windows(2).map(|pair| pair[0] / 2.0 + pair[1] / 2.0);
                let around = marks.flat_map(|mark| [mark, mark - 1.0, mark + 1.0, mark - span, mark + span]);
                (
                    around.chain(between).chain(window).collect(),
                    is_plain || !self.is_tangled && (has_window || self.thresholds.is_empty()),
                )
            }
        };
        let mut numbers = Vec::from_iter(
            numbers.into_iter().map(|number| if variable.is_whole { number.floor() } else { number }),
        );
        numbers.retain(|number| (least..=most).contains(number));
        // A play reads best with small numbers.
        numbers.sort_by(|a, b| a.abs().total_cmp(&b.abs()).then(b.total_cmp(a)));
        let mut classes = foldhash::HashSet::default();
        let is_new = |value: &Value| classes.insert(self.class(*value).filter(|_| is_plain).ok_or(*value));
        (numbers.into_iter().map(Value::of).filter(is_new).collect(), is_complete)
    }
}

fn common_divisor(a: f64, b: f64) -> f64 {
    if b == 0.0 { a.abs() } else { common_divisor(b, a % b) }
}
