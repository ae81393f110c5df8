//! Golden values for the arithmetic that is part of the format: `fixed`, times, tags, curves and conditions.

use datac_loader::ConditionError::{self, Arithmetic, BadCode, UnknownVariable, WrongType};
use datac_loader::Variable::{self, Bool, Float, Int, Str};
use datac_loader::format::opcode as op;
use datac_loader::{Condition, Date, DateTime, Duration, Fixed, Interpolation, Tag, Time, Variables};

use crate::golden::{held, sample, with};

const TENTH: Fixed = Fixed::from_bits(429_496_730);

#[test]
fn fixed_products_round_down_and_quotients_towards_zero() {
    let three = Fixed::from_int(3);
    assert_eq!([TENTH * TENTH, -TENTH * TENTH].map(Fixed::to_bits), [42_949_673, -42_949_674]);
    assert_eq!(
        [Fixed::ONE / three, -Fixed::ONE / three].map(Fixed::to_bits),
        [1_431_655_765, -1_431_655_765]
    );
    assert_eq!([TENTH, -TENTH, three - TENTH].map(Fixed::floor), [0, -1, 2]);
}

#[test]
fn fixed_wraps_in_every_profile() {
    let (least, greatest) = (Fixed::from_bits(i64::MIN), Fixed::from_bits(i64::MAX));
    assert_eq!([greatest + Fixed::from_bits(1), -least, least / -Fixed::ONE], [least; 3]);
    assert_eq!([Fixed::ONE / Fixed::ZERO, -Fixed::ONE / Fixed::ZERO], [greatest, least]);
    assert_eq!(
        [greatest.checked_mul(greatest), greatest.checked_div(TENTH), TENTH.checked_div(Fixed::ZERO)],
        [None; 3]
    );
    assert_eq!(TENTH.checked_mul(Fixed::ONE), Some(TENTH));
}

#[test]
fn fixed_shows_the_shortest_decimal() {
    let bits = [0, 429_496_730, -(5 << 31), 1, (1 << 32) - 1, i64::MIN, i64::MAX];
    let texts = ["0", "0.1", "-2.5", "0.0000000002", "0.9999999998", "-2147483648", "2147483647.9999999998"];
    assert_eq!(bits.map(|bits| Fixed::from_bits(bits).to_string()), texts);
}

#[test]
fn times_and_durations() {
    let night = Time::new(25, 30);
    assert_eq!((night.as_minutes(), night.on_the_clock()), (1530, Time::new(1, 30)));
    let times = [91_800_000_000, 1_000_000, 1_500_000, 1].map(|micros| Time::from_micros(micros).to_string());
    assert_eq!(times, ["25:30", "00:00:01", "00:00:01.500", "00:00:00.000001"]);
    let durations = [0, 5_400_180_000, -86_400_000_001, i64::MIN].map(Duration::from_micros);
    let texts = ["0s", "1h30m180ms", "-1d1us", "-106751991d4h54s775ms808us"];
    assert_eq!(durations.map(|duration| duration.to_string()), texts);
    assert_eq!((durations[1].as_millis(), durations[1].as_secs_f64()), (5_400_180, 5400.18));
}

#[test]
fn dates_follow_the_gregorian_calendar_from_year_0_to_9999() {
    let mut days = -719_528..;
    for year in 0..=9999 {
        let february = if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) { 29 } else { 28 };
        for (month, length) in (1..).zip([31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) {
            for day in 1..=length {
                assert_eq!(Date::from_unix_days(days.next().unwrap()).year_month_day(), (year, month, day));
            }
        }
    }
    assert_eq!(Date::from_unix_days(19_782).to_string(), "2024-02-29");
    assert_eq!(DateTime::from_unix_micros(-500_000).to_string(), "1969-12-31T23:59:59.500Z");
}

#[test]
fn a_tag_lies_under_whole_names_in_any_case() {
    let tag = Tag::new("Stealth.Detection.Sight");
    assert!(
        ["Stealth", "stealth.DETECTION", "Stealth.Detection.Sight"].iter().all(|name| tag.is_under(name))
    );
    assert!(
        !["", "Steal", "Stealth.", "Detection", "Stealth.Detection.Sight.Far"]
            .iter()
            .any(|name| tag.is_under(name))
    );
    let ancestors = std::iter::successors(tag.parent(), |tag| tag.parent());
    assert!(ancestors.map(Tag::as_str).eq(["Stealth.Detection", "Stealth"]));
}

/// The table in docs/pack-format.md.
#[test]
fn curves_give_the_same_bits_everywhere() {
    let database = with(&[]);
    let xs = [-1.0, 0.0, 0.3, 1.0, 2.0, 3.5, 4.0, 9.0];
    for (field, interpolation, expected) in [
        ("linear", Interpolation::Linear, [0.0, 0.0, 3.0, 10.0, 15.0, 12.5, 5.0, 5.0]),
        ("constant", Interpolation::Constant, [0.0, 0.0, 0.0, 10.0, 10.0, 20.0, 5.0, 5.0]),
        (
            "cubic",
            Interpolation::Cubic,
            [0.0, 0.0, 3.2099999999999995, 10.0, 16.666666666666668, 14.375, 5.0, 5.0],
        ),
    ] {
        let curve = held!(Curve, sample(&database, field));
        assert_eq!(curve.interpolation(), interpolation);
        assert!(curve.points().eq([(0.0, 0.0), (1.0, 10.0), (3.0, 20.0), (4.0, 5.0)]));
        assert_eq!(xs.map(|x| curve.at(x)), expected, "{field}");
        assert!(
            (0..=300).map(|step| curve.at(f64::from(step) / 100.0)).is_sorted(),
            "{field} is not monotone"
        );
    }
}

/// A map's entry is written `name key`.
struct State<'a>(&'a [(&'a str, Variable<'a>)]);

impl Variables for State<'_> {
    fn get(&self, name: &str, key: Option<Variable<'_>>) -> Option<Variable<'_>> {
        let name = if let Some(Str(key)) = key { format!("{name} {key}") } else { name.to_owned() };
        self.0.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

fn holds(gate: &str, state: &[(&str, Variable<'_>)]) -> Result<bool, ConditionError> {
    let database = with(&[]);
    held!(Condition, database.table("gates").unwrap().get(gate).unwrap().field("when").unwrap())
        .holds(&State(state))
}

#[test]
fn conditions_hold_as_written() {
    let gold = |bits| Variable::Fixed(Fixed::from_bits(bits));
    for (gate, name, passing, failing) in [
        ("plain", "level", Int(10), Int(9)),
        ("sums", "level", Int(4), Int(5)),
        ("lucky", "luck", Float(0.1f32.into()), Float(0.2)),
        ("rich", "gold", gold((5 << 31) + 1), gold(5 << 31)),
        ("ranked", "rank", Str("legendary"), Str("common")),
        ("armed", "owned sword", Int(1), Int(0)),
        ("choice", "level", Int(1), Int(-1)),
    ] {
        let outcomes = [passing, failing].map(|value| holds(gate, &[(name, value), ("met", Bool(true))]));
        assert_eq!(outcomes, [Ok(true), Ok(false)], "{gate}");
    }
}

#[test]
fn an_error_counts_only_where_the_answer_depends_on_it() {
    assert_eq!(holds("divided", &[("met", Bool(true)), ("level", Int(0))]), Ok(true));
    assert_eq!(holds("divided", &[("met", Bool(false)), ("level", Int(0))]), Err(Arithmetic));
    assert_eq!(holds("plain", &[("met", Bool(false))]), Ok(false));
    assert_eq!(holds("plain", &[("met", Bool(true))]), Err(UnknownVariable));
    assert_eq!(holds("plain", &[("met", Int(1)), ("level", Int(10))]), Err(WrongType));
    assert_eq!(holds("sums", &[("level", Int(i64::MAX))]), Err(Arithmetic));
}

#[test]
fn bad_code_is_an_error() {
    let too_deep = [[op::TRUE; op::MAX_STACK + 1].as_slice(), &[op::AND; op::MAX_STACK]].concat();
    for code in
        [&[][..], &[op::NOT], &[op::TRUE, op::TRUE], &[op::INT, 1], &[op::STRING, 9, 0], &[200], &too_deep]
    {
        assert_eq!(Condition::new("", code).holds(&State(&[])), Err(BadCode), "{code:?}");
    }
    assert_eq!(Condition::new("", &too_deep[1..too_deep.len() - 1]).holds(&State(&[])), Ok(true));
}
