//! How much memory there is, and the ways to ask for some of it.

use bytesize::ByteSize;

use crate::error::{Error, Result, quoted};
use crate::os;

/// Assumed where the system will not say.
const UNKNOWN_MACHINE: u64 = 2 << 30;

pub fn default_budget() -> u64 {
    (allowed() / 2).min(os::budget_ceiling())
}

/// The machine's memory, or the process's limit if that is less.
fn allowed() -> u64 {
    os::installed_memory().unwrap_or(UNKNOWN_MACHINE).min(os::memory_limit())
}

/// Reads an amount for [`Options::memory`](crate::Options::memory): `512MiB`, `2GB`, `2G`, which is
/// binary as in `sort -S`, or `25%` of what the machine or its cgroup allows.
pub fn parse_memory(text: &str) -> Result<u64> {
    let text = text.trim();
    let bytes = if let Some(percent) = text.strip_suffix('%') {
        let percent = percent.trim().parse::<f64>().ok().filter(|p| *p > 0.0 && *p <= 100.0);
        percent.map(|percent| (allowed() as f64 * percent / 100.0) as u64)
    } else {
        let bare_unit = text.ends_with(|c: char| "KMGTP".contains(c.to_ascii_uppercase()));
        let size = format!("{text}{}", if bare_unit { "iB" } else { "" }).parse::<ByteSize>();
        // bytesize saturates where it overflows.
        size.ok().map(|size| size.0).filter(|&bytes| bytes < u64::MAX)
    };
    bytes.ok_or_else(|| {
        Error::usage(format!("{} is not an amount of memory", quoted(text)))
            .note("write it like 512MiB, 2G, 2GB or 25%")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(target_os = "linux")]
    fn the_installed_memory_is_what_the_kernel_reports() {
        let report = std::fs::read_to_string("/proc/meminfo").unwrap();
        let kib: u64 = report.split_whitespace().nth(1).unwrap().parse().unwrap();
        assert_eq!(os::installed_memory(), Some(kib << 10));
    }

    #[test]
    fn sizes_read_as_in_sort() {
        assert_eq!(parse_memory("512M").unwrap(), 512 << 20);
        assert_eq!(parse_memory("1.5g").unwrap(), 3 << 29);
        assert_eq!(parse_memory("2GB").unwrap(), 2_000_000_000);
        assert_eq!(parse_memory("64 MiB").unwrap(), 64 << 20);
        assert_eq!(parse_memory("50%").unwrap(), default_budget());
        for wrong in ["", "lots", "0%", "101%", "NaN%", "-1G", "99999999999999999999G"] {
            assert!(parse_memory(wrong).is_err(), "{wrong}");
        }
    }
}
