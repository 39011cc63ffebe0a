//! The common forms of each type, read the naive way. `None` means that the model has no opinion.

use std::cmp::Ordering;
use std::net::{IpAddr, SocketAddr};

pub fn sizes(a: &str, b: &str) -> Option<Ordering> {
    clearly(bytes(a)?, bytes(b)?, 1e-5)
}

pub fn durations(a: &str, b: &str) -> Option<Ordering> {
    clearly(seconds(a)?, seconds(b)?, 1e-8)
}

pub fn addresses(a: &str, b: &str) -> Option<Ordering> {
    Some(address(a)?.cmp(&address(b)?))
}

pub fn versions(a: &str, b: &str) -> Option<Ordering> {
    Some(version(a)?.cmp(&version(b)?))
}

/// Floats settle nothing that is closer than their own precision, or than `step`.
fn clearly(a: f64, b: f64, step: f64) -> Option<Ordering> {
    ((a - b).abs() > step + 1e-12 * a.abs()).then(|| a.total_cmp(&b))
}

fn is_digits(text: &str, most: usize) -> bool {
    (1..=most).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The number that `text` starts with, of at most `most` whole digits, and the rest.
fn decimal(text: &str, most: usize) -> Option<(f64, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = &text[..text.len() - rest.len()];
    let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));
    (is_digits(whole, most) && is_digits(fraction, 9)).then(|| (number.parse().unwrap(), rest))
}

fn signed(text: &str) -> (f64, &str) {
    text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest))
}

fn bytes(text: &str) -> Option<f64> {
    let (sign, text) = signed(text);
    let (number, unit) = decimal(text, 12)?;
    let unit = unit.strip_prefix(' ').unwrap_or(unit).to_ascii_lowercase();
    if ["", "b", "bytes"].contains(&unit.as_str()) {
        return Some(sign * number);
    }
    let (letter, rest) = unit.split_at_checked(1)?;
    let base: f64 = match rest {
        "" | "i" | "ib" => 1024.0,
        "b" => 1000.0,
        _ => return None,
    };
    Some(sign * number * base.powi("kmgtpe".find(letter)? as i32 + 1))
}

fn seconds(text: &str) -> Option<f64> {
    const UNITS: [(&str, f64); 8] = [
        ("w", 604_800.0),
        ("d", 86_400.0),
        ("h", 3600.0),
        ("m", 60.0),
        ("s", 1.0),
        ("ms", 1e-3),
        ("us", 1e-6),
        ("ns", 1e-9),
    ];
    let (sign, mut text) = signed(text);
    if text.contains(':') {
        return Some(sign * clock_seconds(text)?);
    }
    // As Go writes them: from the largest unit down, and only seconds with a fraction.
    let mut units = UNITS.iter();
    let mut total = 0.0;
    loop {
        let (number, rest) = decimal(text, 5)?;
        let has_fraction = text[..text.len() - rest.len()].contains('.');
        text = rest.trim_start_matches(char::is_alphabetic);
        let &(name, unit) = units.find(|(name, _)| *name == &rest[..rest.len() - text.len()])?;
        if has_fraction && (name != "s" || !text.is_empty()) {
            return None;
        }
        total += number * unit;
        if text.is_empty() {
            return Some(sign * total);
        }
    }
}

/// `M:SS`, `H:MM:SS` or `D-HH:MM:SS`.
fn clock_seconds(text: &str) -> Option<f64> {
    let whole = |text: &str| is_digits(text, 9).then(|| text.parse::<f64>().unwrap());
    let below = |text: &str, limit: f64| whole(text).filter(|&n| text.len() == 2 && n < limit);
    let (before, last) = text.rsplit_once(':')?;
    let (seconds, _) = decimal(last, 2).filter(|&(n, rest)| n < 60.0 && rest.is_empty())?;
    let Some((first, minutes)) = before.split_once(':') else {
        return Some(60.0 * whole(before)? + seconds);
    };
    let hours = match first.split_once('-') {
        Some((days, hours)) => 24.0 * whole(days)? + below(hours, 24.0)?,
        None => whole(first)?,
    };
    Some(3600.0 * hours + 60.0 * below(minutes, 60.0)? + seconds)
}

/// With its prefix length and its port.
fn address(text: &str) -> Option<(IpAddr, u8, Option<u16>)> {
    let bits = |ip: IpAddr| if ip.is_ipv4() { 32 } else { 128 };
    if let Some((ip, prefix)) = text.split_once('/') {
        let ip = ip.parse().ok()?;
        let prefix = prefix.parse().ok().filter(|&len| is_digits(prefix, 3) && len <= bits(ip))?;
        return Some((ip, prefix, None));
    }
    if let Ok(ip) = text.parse() {
        return Some((ip, bits(ip), None));
    }
    let socket: SocketAddr = text.parse().ok().filter(|_| !text.contains('%'))?;
    Some((socket.ip(), bits(socket.ip()), Some(socket.port())))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identifier<'a> {
    Number(u128),
    /// Letters, and any number after them.
    Word(&'a str, Option<u128>),
}

/// The release, whether it is final, and the pre-release.
fn version(text: &str) -> Option<(Vec<u128>, bool, Vec<Identifier<'_>>)> {
    let number = |text: &str| is_digits(text, 38).then(|| text.parse::<u128>().unwrap());
    let text = text.strip_prefix('v').unwrap_or(text);
    let (text, build) = text.split_once('+').unwrap_or((text, "0"));
    if build.is_empty() || !build.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    let mut halves = text.splitn(2, '-');
    let mut release: Vec<_> = halves.next()?.split('.').map(number).collect::<Option<_>>()?;
    while release.last() == Some(&0) {
        release.pop();
    }
    let mut identifiers = Vec::new();
    for part in halves.flat_map(|pre_release| pre_release.split('.')) {
        let digits = part.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        identifiers.push(match &part[..part.len() - digits.len()] {
            "" => Identifier::Number(number(digits)?),
            word if digits.is_empty() => Identifier::Word(word, None),
            word => Identifier::Word(word, Some(number(digits)?)),
        });
    }
    Some((release, identifiers.is_empty(), identifiers))
}
