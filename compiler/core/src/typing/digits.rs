//! Reads short numbers eight bytes at once. A loop over their digits would end where the processor cannot guess.

use datac_schema::model::Plain;

const ONES: u64 = 0x0101_0101_0101_0101;

/// One to eight bytes, the first lowest.
#[inline(always)]
fn word(bytes: &[u8]) -> Option<u64> {
    let len = bytes.len();
    match (bytes.first_chunk(), bytes.last_chunk()) {
        _ if len > 8 => None,
        (Some(&first), Some(&last)) => Some(
            u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (len - 4)),
        ),
        _ => {
            let byte = |at: usize| u64::from(bytes[at]) << (8 * at);
            (len > 0).then(|| byte(0) | byte(len / 2) | byte(len - 1))
        }
    }
}

/// The number that the word's first `len` bytes spell, if they are all digits.
#[inline(always)]
fn value(word: u64, len: usize) -> Option<u32> {
    let digits = (word ^ (ONES * u64::from(b'0'))) << (64 - 8 * len);
    let twos = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF_00FF_00FF;
    let fours = twos.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_FFFF_0000_FFFF;
    let are_digits = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80) == 0;
    are_digits.then_some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
}

#[inline(always)]
fn unsigned(text: &str) -> (bool, &[u8]) {
    text.as_bytes().strip_prefix(b"-").map_or((false, text.as_bytes()), |digits| (true, digits))
}

/// Digits that cannot overflow, perhaps after a minus sign.
#[inline(always)]
pub(super) fn small_integer(text: &str) -> Option<i64> {
    let (is_negative, digits) = unsigned(text);
    let add = |number: i64, byte: &u8| byte.is_ascii_digit().then(|| number * 10 + i64::from(byte - b'0'));
    let number = match word(digits) {
        Some(word) => value(word, digits.len())?.into(),
        None => (1..=18).contains(&digits.len()).then(|| digits.iter().try_fold(0, add))??,
    };
    Some(if is_negative { -number } else { number })
}

/// A slot's bits for `true`, `false`, or a float of at most seven digits with a point among them. Both those digits
/// and their power of ten are exact as floats, so that their quotient is rounded once.
#[inline(always)]
pub(super) fn small_value(plain: Plain, text: &str) -> Option<u64> {
    const TENS: [f32; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    let (is_negative, digits) = unsigned(text);
    let word = word(digits)?;
    if plain == Plain::Bool {
        let is_true = word & !(ONES * 0x20) == u64::from_le_bytes(*b"TRUE\0\0\0\0");
        let is_false = word & !(ONES * 0x20) == u64::from_le_bytes(*b"FALSE\0\0\0");
        return ((is_true | is_false) & (text.len() == 5 - usize::from(is_true)) & !is_negative)
            .then_some(is_true.into());
    }
    let points = word ^ (ONES * u64::from(b'.'));
    let point = (points.wrapping_sub(ONES) & !points & (ONES * 0x80)).trailing_zeros() as usize / 8;
    (point > 0 && point + 1 < digits.len()).then_some(())?;
    let whole = (1 << (8 * point)) - 1;
    let (number, ten) =
        (value(word & whole | word >> 8 & !whole, digits.len() - 1)?, TENS[digits.len() - 1 - point]);
    let number = match plain {
        Plain::F32 => f64::from(number as f32 / ten),
        Plain::F64 => f64::from(number) / f64::from(ten),
        _ => return None,
    };
    Some(if is_negative { -number } else { number }.to_bits())
}

#[cfg(test)]
mod tests {
    use datac_schema::literal::parse;
    use datac_schema::model::Int;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_the_general_parser(text in "-?[0-9]{0,9}\\.?[0-9]{0,7}|[-0-9./:e é]{0,9}|-?(?i:true|false)[ \0]?") {
            for plain in [Plain::F32, Plain::F64, Plain::Bool] {
                prop_assert!(small_value(plain, &text).is_none_or(|bits| Ok(bits) == parse(plain, &text)));
            }
            let general = parse(Plain::Int(Int::I64), &text);
            prop_assert!(small_integer(&text).is_none_or(|number| Ok(number as u64) == general));
        }
    }

    #[test]
    fn takes_the_usual_forms() {
        assert_eq!(
            ["7", "-12345678", "123456789"].map(small_integer),
            [7, -12_345_678, 123_456_789].map(Some)
        );
        assert_eq!(small_value(Plain::F64, "-12.375"), Some((-12.375_f64).to_bits()));
        assert_eq!(["TRUE", "false"].map(|text| small_value(Plain::Bool, text)), [Some(1), Some(0)]);
    }
}
