//! A flag that could have no effect on any input.

use crate::doubt::Doubt;
use crate::error::{Error, Result, quoted};
use crate::key::idle_flags;
use crate::record::Doubts;
use crate::table::keys::Keys;

pub fn check_flags(keys: &Keys, doubts: &Doubts) -> Result<()> {
    let order = &keys.order;
    let idle = idle_flags(&order.values, &order.keys);
    let why = if let Some(&first) = idle.first() {
        let key_type = match first {
            "--decimal" | "--missing" => "num",
            "--locale" => "alpha",
            _ => "date",
        };
        Error::usage(format!("no key has a use for {}", idle.join(" or ")))
            .note(format!("give a key its type, as in -k COLUMN:{key_type}, or drop the flag"))
    } else if let Some(pattern) = &keys.unused_extract {
        let group = pattern.group_names().next().unwrap_or_default();
        Error::usage(format!("no key names a group of --extract {}", quoted(pattern.as_str())))
            .note(format!("add -k {}, or drop the flag", quoted(group)))
    } else {
        return Ok(());
    };
    doubts.raise(Doubt::UnusedFlag, None, why)
}
