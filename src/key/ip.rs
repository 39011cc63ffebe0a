//! IP addresses: IPv4, then IPv6. The prefix length, the zone and the port break ties, in turn.

use std::net::IpAddr;

use crate::memory::Buffer;

pub fn encode(value: &[u8], key: &mut Buffer) -> Option<()> {
    let address = Address::parse(value)?;
    match address.ip {
        IpAddr::V4(ip) => {
            key.push(4);
            key.extend(&ip.octets());
            key.push(address.prefix);
        }
        IpAddr::V6(ip) => {
            key.push(6);
            key.extend(&ip.octets());
            key.push(address.prefix);
            key.extend(address.zone.as_bytes());
            key.push(0);
        }
    }
    key.push(address.port.is_some().into());
    if let Some(port) = address.port {
        key.extend(&port.to_be_bytes());
    }
    Some(())
}

/// For a `value` that is no address.
pub fn remedy(value: &[u8]) -> &'static str {
    let parts = || value.split(|&byte| byte == b'.');
    if parts().count() == 4 && parts().all(|part| part.len() <= 3) {
        return "each of its four parts is a number up to 255, with no leading zero";
    }
    "addresses look like 10.0.0.9, 10.0.0.0/8, 10.0.0.9:443 or 2001:db8::1"
}

pub fn is_address(value: &[u8]) -> bool {
    Address::parse(value).is_some()
}

/// Whether an address is IPv4 with no prefix and no port, which has only one spelling.
pub fn is_bare(address: &[u8]) -> bool {
    address.iter().all(|&byte| byte != b':' && byte != b'/')
}

/// The length of the ascending key that `key` starts with.
pub fn key_len(key: &[u8]) -> usize {
    let zone_len = || key[18..].iter().take_while(|&&byte| byte != 0).count();
    let port = if key[0] == 4 { 6 } else { 19 + zone_len() };
    port + 1 + size_of::<u16>() * usize::from(key[port])
}

pub struct Address<'a> {
    pub ip: IpAddr,
    /// All of the address, unless it is a network.
    pub prefix: u8,
    pub zone: &'a str,
    pub port: Option<u16>,
}

impl<'a> Address<'a> {
    /// `IP[%ZONE][/PREFIX]`, `IPV4:PORT` or `[IPV6[%ZONE]][:PORT]`.
    pub fn parse(value: &'a [u8]) -> Option<Self> {
        let text = str::from_utf8(value).ok()?;
        let (text, prefix) = split_off(text, '/');
        let (host, port) = split_port(text)?;
        let (ip, zone) = split_off(host, '%');
        let ip: IpAddr = ip.parse().ok()?;
        let is_zone =
            |zone: &str| !zone.is_empty() && zone.bytes().all(|byte| byte.is_ascii_graphic());
        if zone.is_some_and(|zone| ip.is_ipv4() || !is_zone(zone)) {
            return None;
        }
        let bits = if ip.is_ipv4() { 32 } else { 128 };
        let prefix = match prefix {
            Some(digits) => small_number(digits).filter(|&prefix| prefix <= bits)?,
            None => bits,
        };
        Some(Self { ip, prefix: prefix as u8, zone: zone.unwrap_or_default(), port })
    }
}

fn split_port(text: &str) -> Option<(&str, Option<u16>)> {
    if let Some(bracketed) = text.strip_prefix('[') {
        let (host, rest) = bracketed.split_once(']')?;
        if rest.is_empty() {
            return Some((host, None));
        }
        return Some((host, Some(small_number(rest.strip_prefix(':')?)?)));
    }
    match text.split_once(':') {
        Some((host, port)) if host.contains('.') => Some((host, Some(small_number(port)?))),
        _ => Some((text, None)),
    }
}

fn split_off(text: &str, mark: char) -> (&str, Option<&str>) {
    match text.split_once(mark) {
        Some((before, after)) => (before, Some(after)),
        None => (text, None),
    }
}

fn small_number(digits: &str) -> Option<u16> {
    if digits.starts_with('+') { None } else { digits.parse().ok() }
}

#[cfg(test)]
mod tests {
    use std::net::{Ipv4Addr, Ipv6Addr};

    use super::*;
    use crate::key::testing::{Subject, pick};

    #[test]
    fn keys_sort_like_their_addresses() {
        let draw = |rng: &mut fastrand::Rng| {
            let bits = pick(rng, &[0, 1, 9, 10, 255, 256, u128::MAX]) << pick(rng, &[0, 24, 120]);
            let (ip, all, zone) = if rng.bool() {
                (IpAddr::from(Ipv4Addr::from_bits(bits as u32)), 32, "")
            } else {
                (Ipv6Addr::from_bits(bits).into(), 128, pick(rng, &["", "", "%eth", "%eth0"]))
            };
            let prefix = pick(rng, &[0, 8, 24, all]);
            let port = pick(rng, &[0, 80, 443, u16::MAX]);
            match rng.u8(..3) {
                0 => (format!("{ip}{zone}"), (ip, all, zone, None)),
                1 => (format!("{ip}{zone}/{prefix}"), (ip, prefix, zone, None)),
                _ if ip.is_ipv4() => (format!("{ip}:{port}"), (ip, all, zone, Some(port))),
                _ => (format!("[{ip}{zone}]:{port}"), (ip, all, zone, Some(port))),
            }
        };
        Subject::new("k:ip").sorts_like(draw, Ord::cmp);
    }

    #[test]
    fn spellings_and_near_misses() {
        let addresses = Subject::new("k:ip");
        addresses.orders(
            "10.0.0.0/8 < 10.0.0.0 = 10.0.0.0/32 < 10.0.0.9 < 10.0.0.10 < 255.255.255.255 < :: < ::1 = [::1] \
             < ::ffff:9.0.0.1 = ::FFFF:900:1 < ::ffff:10.0.0.1 < 2001:db8::a = 2001:0DB8:0:0:0:0:0:A",
        );
        addresses.refuses(&[
            "10.0.0",
            "10.0.0.256",
            "010.0.0.1",
            "1.2.3.4/33",
            "1.2.3.4/+8",
            "1.2.3.4:",
        ]);
        addresses.refuses(&[
            "1.2.3.4%eth0",
            "fe80::1%",
            "::1/129",
            "[::1",
            "[::1]80",
            "1.2.3.4:65536",
            "host",
        ]);
    }
}
