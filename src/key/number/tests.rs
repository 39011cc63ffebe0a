use super::Decimal::{Comma, Point};
use super::*;
use crate::key::ValueOptions;
use crate::key::testing::{Subject, text_of};

#[test]
fn keys_sort_like_their_numbers() {
    let draw = |rng: &mut fastrand::Rng| {
        let mantissa = rng.i128(-999_999..999_999) >> rng.u32(..22);
        let exponent = rng.i32(-8..8);
        let point = rng.usize(..4);
        let digits = format!("{:05}", mantissa.abs());
        let (whole, fraction) = digits.split_at(digits.len() - point);
        let text = format!("{}{whole}.{fraction}e{exponent}", if mantissa < 0 { "-" } else { "" });
        (text, mantissa * 10i128.pow((exponent + 12) as u32 - point as u32))
    };
    Subject::new("k:num").sorts_like(draw, Ord::cmp);
}

#[test]
fn the_far_ends_are_exact() {
    Subject::new("k:num").orders(
        "-inf < -1e99999999999999999999 < -1e62 < -1e60 < -1e-400 < 0 < 1e-99999999999999999999 \
         < 1e-62 < 1e-61 < 1e-60 < 0.1 < 0.10000000000000000000000001 < 9007199254740992 \
         < 9007199254740993 < 1e60 < 1e61 < 1e62 < 1e400 < Infinity",
    );
}

#[test]
fn spellings_of_one_number() {
    Subject::new("k:num").orders(
        "-1234.5 = -1,234.5 = -$1,234.50 = $-1234.5 = −1 234.5 € = -1'234.5 = -1234.5% = -12345E-1 \
         = £ -1234.5 = (1,234.50) = ($1,234.50) = $ (1234.5) = (1234.5 €) = 1234.50- = $1234.5- \
         = 1234.5- € < 12,34,567 = 1234567",
    );
    Subject::new("k:num:desc").orders("-0.0 = 0");
    let options = ValueOptions { decimal: Some(Comma), ..ValueOptions::default() };
    Subject::with("k:num", &options).orders("1234,5 = 1.234,5 = 1\u{a0}234,5 = 1\u{202f}234,50 €");
}

#[test]
fn what_is_not_a_number() {
    let numbers = Subject::new("k:num");
    numbers.refuses(&["1,5", "1,2345", "0,125", "1.2.3", "1,234 567", "1e", "e1", ".", "0x10"]);
    numbers.refuses(&["--1", "-", "(-5)", "-5-", "(5", "()", "(5)-", "5+"]);
    numbers.refuses(&["$1%", "$(5%)", "5 kg"]);
}

#[test]
fn some_values_show_their_mark() {
    let shown = ["1,5", "0.125", "1.234.567", "1,234", "1.234", "12"]
        .map(|text| Decimal::shown_by(text.as_bytes()));
    assert_eq!(shown, [Some(Comma), Some(Point), Some(Comma), None, None, None]);
}

#[test]
fn the_fast_path_agrees() {
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..10_000 {
        let byte = |rng: &mut fastrand::Rng| {
            if rng.u8(..20) == 0 { rng.u8(..) } else { b"-.,0000123456789"[rng.usize(..16)] }
        };
        let text: Vec<u8> = (0..rng.usize(..28) >> rng.u8(..2)).map(|_| byte(&mut rng)).collect();
        compare_twins(&text, rng.usize(..=text.len()));
    }
}

#[test]
fn the_fast_path_takes_groups_of_three_and_no_others() {
    let mut rng = fastrand::Rng::with_seed(17);
    let mut taken = 0;
    for _ in 0..10_000 {
        let mut text = ["", "-"][rng.usize(..2)].as_bytes().to_vec();
        for _ in 0..rng.usize(1..6) {
            let len = if rng.u8(..4) == 0 { rng.usize(..5) } else { 3 };
            text.extend((0..len).map(|_| b"0012789"[rng.usize(..7)]));
            text.push(b"..,"[rng.usize(..3)]);
        }
        let len = text.len() - usize::from(rng.u8(..8) > 0);
        compare_twins(&text, len);
        let is_grouped = text[..len].contains(&b'.');
        let fast = short_key(text[..len].into(), Comma, false, &mut [0; 16], Portable);
        taken += usize::from(is_grouped && fast.is_some());
    }
    assert!(taken > 1000, "{taken}");
}

#[test]
fn the_fast_path_takes_units_and_keeps_their_spellings_apart() {
    let form =
        ShortNumber { mark: Point, descending: false, is_spelled: true, is_undecoded: false };
    let mut seen = std::collections::BTreeMap::new();
    let around = ["", "-", "(", ")", " ", "$", "%", "€", "£", "¥", "₹"];
    let mut rng = fastrand::Rng::with_seed(25);
    for _ in 0..30_000 {
        let digits = rng.choice(["0", "0.0", "05", "5", "5.", ".5", "0.5", "1,000", "1000.0"]);
        let [before, after] = [(); 2].map(|()| text_of(&mut rng, &around, 2));
        let text = format!("{before}{}{after}", digits.unwrap());
        compare_twins(text.as_bytes(), text.len());
        let mut key = [0; 16];
        if let Some(len) = form.write(text.as_bytes().into(), &mut key, Portable) {
            assert_eq!(*seen.entry(key[..len].to_vec()).or_insert(text.clone()), text);
        }
    }
    assert!(seen.len() > 200, "{}", seen.len());
    assert!(seen.keys().zip(seen.keys().skip(1)).all(|(key, next)| !next.starts_with(key)));
    let undecoded = ShortNumber { is_undecoded: true, ..form };
    assert_eq!(undecoded.write("€5".as_bytes().into(), &mut [0; 16], Portable), None);
}

#[test]
fn everyday_decimals_take_the_vector_path() {
    use crate::cpu::{Cpu, Kernel, Vectors};

    struct IsTaken(&'static str);

    impl Kernel for IsTaken {
        type Output = bool;

        fn run(self, vectors: impl Vectors) -> bool {
            let mut bytes = [b';'; 64];
            bytes[..self.0.len()].copy_from_slice(self.0.as_bytes());
            let len = self.0.len();
            let taken = vector::decimal(Some(&bytes), len, Comma, false, &mut [0; 16], vectors);
            taken.is_some() == vectors.digit_pairer().is_some()
        }
    }

    for text in ["1.234,56", "-0,05", "12,5", "-123.456.789", "007", "123456789012"] {
        assert!(Cpu::default().run(IsTaken(text)), "{text}");
    }
}
