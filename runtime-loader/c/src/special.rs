//! What text, tags, curves and conditions can do beyond being read.

use core::ffi::{c_char, c_void};

use datac_loader::{Value, Variable, Variables};

use crate::boundary::{self, DatacString, give};
use crate::scalar::DatacScalar;
use crate::status::{DATAC_BAD_ARGUMENT, DATAC_OK, DatacStatus, condition_status};
use crate::value::{DatacValue, value_of};

/// Text in the source language, whatever language is mounted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_text_source(text: *const DatacValue) -> DatacString {
    if let Some(Value::Text(text)) = value_of(text) { text.source().into() } else { DatacString::default() }
}

/// The key that text had in Unreal, as `namespace,key` or `table,key`. Empty if it had none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_text_engine_key(text: *const DatacValue) -> DatacString {
    let key = if let Some(Value::Text(text)) = value_of(text) { text.engine_key() } else { None };
    key.unwrap_or_default().into()
}

/// The name that conditions know an enum's member by, as a string for a variable's value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_first_name(member: *const DatacValue) -> DatacScalar {
    let name =
        if let Some(Value::Enum(member)) = value_of(member) { Some(member.first_name()) } else { None };
    name.map_or_else(DatacScalar::default, |name| DatacScalar::from_variable(Variable::Str(name)))
}

/// Whether a tag is `ancestor` or lies under it. ASCII case does not matter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_tag_is_under(tag: *const DatacValue, ancestor: *const c_char) -> bool {
    matches!(value_of(tag), Some(Value::Tag(tag)) if tag.is_under(boundary::name(ancestor)))
}

/// A curve's value at `x`. It is level before the first point and after the last. NaN for what is no curve.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_curve_at(curve: *const DatacValue, x: f64) -> f64 {
    if let Some(Value::Curve(curve)) = value_of(curve) { curve.at(x) } else { f64::NAN }
}

/// A curve's point at this position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_curve_point(
    curve: *const DatacValue,
    position: usize,
    out_x: *mut f64,
    out_y: *mut f64,
) -> bool {
    let point =
        if let Some(Value::Curve(curve)) = value_of(curve) { curve.points().nth(position) } else { None };
    give(out_x, point.map(|point| point.0));
    give(out_y, point.map(|point| point.1))
}

/// Gives the game's value for a variable, or for a map its entry for `key`, which is otherwise of kind
/// `DATAC_NONE`. Return that kind where there is no value. A string must last until the condition has its
/// answer. The function must not throw or `longjmp`.
pub type DatacVariables =
    Option<unsafe extern "C" fn(context: *mut c_void, name: DatacString, key: DatacScalar) -> DatacScalar>;

struct Game(DatacVariables, *mut c_void);

impl Variables for Game {
    fn get(&self, name: &str, key: Option<Variable<'_>>) -> Option<Variable<'_>> {
        let key = key.map(DatacScalar::from_variable).unwrap_or_default();
        // SAFETY: a `Game` is made below alone, from what the caller gave under the header's contract.
        unsafe { self.0?(self.1, name.into(), key).to_variable() }
    }
}

/// Whether a condition holds for the game's variables. `out` is false where it has no answer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_condition_holds(
    condition: *const DatacValue,
    variables: DatacVariables,
    context: *mut c_void,
    out: *mut bool,
) -> DatacStatus {
    let outcome = match value_of(condition) {
        Some(Value::Condition(condition)) => {
            condition.holds(&Game(variables, context)).map_err(condition_status)
        }
        _ => Err(DATAC_BAD_ARGUMENT),
    };
    give(out, outcome.ok());
    outcome.err().unwrap_or(DATAC_OK)
}
