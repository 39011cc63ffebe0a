//! Amounts as banks export them: with a currency's code, or with a sign that stands apart.

/// The codes of ISO 4217, with some former ones that old exports have.
const CODES: &str = "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB \
    BRL BSD BTN BWP BYN BZD CAD CDF CHF CLP CNH CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN \
    ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK \
    JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK \
    MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG \
    QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND \
    TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XOF XPF YER ZAR ZMW ZWG";
/// Signs that are more than one symbol.
#[rustfmt::skip]
const SIGNS: &[&str] = &[
    "kr", "kr.", "zł", "Kč", "Ft", "lei", "Rs", "Rs.", "Rp", "RM", "RMB", "руб", "руб.", "円", "元",
    "R$", "US$", "A$", "AU$", "C$", "CA$", "HK$", "MX$", "NT$", "NZ$", "S$",
];

/// `value` without one currency's name, and without spaces outside its digits.
pub fn bare_amount(value: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(value).ok()?;
    let is_digit = |c: char| c.is_ascii_digit();
    let digits = text.find(is_digit)?..text.rfind(is_digit)? + 1;
    // No number has a word among its digits, and most text is told by this alone.
    if text[digits.clone()].bytes().filter(u8::is_ascii_alphabetic).nth(1).is_some() {
        return None;
    }
    let mut sides = [&text[..digits.start], &text[digits.end..]]
        .map(|side| side.split_whitespace().collect::<String>());
    for side in &mut sides {
        let name = side.trim_matches(['+', '-', '\u{2212}', '(', ')']);
        if is_currency(name) {
            *side = side.replace(name, "");
            break;
        }
    }
    Some([&sides[0], &text[digits], &sides[1]].concat().into())
}

fn is_currency(name: &str) -> bool {
    let is_code = name.len() == 3 && name.bytes().all(|byte| byte.is_ascii_uppercase());
    (is_code && CODES.contains(name)) || SIGNS.contains(&name)
}

#[cfg(test)]
mod tests {
    use crate::key::testing::Subject;

    #[test]
    fn a_currency_and_a_spaced_sign_leave_the_amount() {
        let subject = Subject::new("k:num");
        let amounts = "-1,050.50 SEK|CNY -1050.5|-CHF 1'050.50|- £1,050.50|(USD 1050.5)|\
            1050.50- EUR|\u{2212}1050.5\u{a0}kr|R$ -1050.5|- 1050.5";
        for amount in amounts.split('|') {
            assert_eq!(subject.key(amount), subject.key("-1050.5"), "{amount}");
        }
        for other in ["12 MIN", "5 DR", "USD 5 EUR", "SEK", "1 USD 2"] {
            assert!(subject.refusal(other).contains("not a number"), "{other}");
        }
    }
}
